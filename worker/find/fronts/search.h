// Goes through a film from start to end, a stretch at a time, and keeps each wave and doubtful candidate
// once.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_SEARCH_H_
#define SWELLGRID_WORKER_FIND_FRONTS_SEARCH_H_

#include <vector>

#include "worker/find/fronts/sheet.h"
#include "worker/find/fronts/verdict.h"

namespace swellgrid::finding {

struct JudgedSheet {
  Sheet sheet;
  Verdict verdict;

  bool is_wave() const { return verdict.doubt.empty(); }
};

// Whether the user accepts what is at this time, so that it must be followed to its end however unlike a
// wave.
using IsAccepted = std::function<bool(double seconds)>;

// In no order.
absl::StatusOr<std::vector<JudgedSheet>> SearchFilm(SteadyFilm& film, const GrowthLimits& limits,
                                                    const IsAccepted& is_accepted,
                                                    const CheckCancelled& check);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_SEARCH_H_
