// Things that travel over the view as a wave does, and what gives each of them away.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_LIKENESSES_H_
#define SWELLGRID_WORKER_FIND_FRONTS_LIKENESSES_H_

#include "worker/find/fronts/traits.h"

namespace swellgrid::finding {

// Each is over 1 if the sheet is taken for that thing.
struct Likenesses {
  // A small thing that drifts by.
  float bubble = 0;
  // A large one.
  float shadow = 0;
  // The edge of a bubble that grows, or of the bath.
  float rim = 0;
  // One of many bands of light that roll by.
  float bands = 0;
  // A pipette or an electrode that is moved into the view.
  float pipette = 0;
  // A new solution that flows in slowly.
  float solution = 0;
};

// `view_mm` is the side of a square as large as the region that was searched.
absl::StatusOr<Likenesses> LikenessesOf(SteadyFilm& film, const Sheet& sheet, const Traits& traits,
                                        float view_mm);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_LIKENESSES_H_
