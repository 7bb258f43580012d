#ifndef SWELLGRID_WORKER_FIND_FRONTS_TRAITS_H_
#define SWELLGRID_WORKER_FIND_FRONTS_TRAITS_H_

#include "worker/find/fronts/sheet.h"

namespace swellgrid::finding {

// What is measured of a sheet, in mm and seconds.
struct Traits {
  float area_mm2 = 0;
  float mm_per_min = 0;
  // Between the arrivals that a twentieth of the area is before and after.
  float span_ticks = 0;
  float travel_mm = 0;
  // Of the widest disc that fits in it.
  float width_mm = 0;

  // 1 if the front goes one way everywhere, 0 if it goes all ways.
  float one_way = 0;
  // The same within each neighbourhood, on average.
  float orderly = 0;
  // The share of the area that is reached in the busiest fifth of its time.
  float bunched = 0;
  // Its width, over that of the straight strip with the same spread. A bent track has less than 1.
  float straightness = 0;
  // The change where it came late, over that where it came early.
  float kept_gain = 0;
  // The share of it that the stage had not moved out of the view when the front came.
  float in_view = 0;
};

Traits TraitsOf(const SteadyFilm& film, const Sheet& sheet);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_TRAITS_H_
