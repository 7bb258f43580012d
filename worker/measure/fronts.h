// The large objects of a frame's measured mask, so that the contour speed can stay with one of them.

#ifndef SWELLGRID_WORKER_MEASURE_FRONTS_H_
#define SWELLGRID_WORKER_MEASURE_FRONTS_H_

#include <span>
#include <vector>

#include "worker/measure/outline.h"

namespace swellgrid {

struct Front {
  Front(OutlineRef outline, std::span<const Point> contour);

  OutlineRef outline;
  // A few dozen points of its contour.
  std::vector<Point> corners;
};

// The largest first. A frame with no outline has none.
using Fronts = std::vector<Front>;

// The front among `earlier` that has become `now`, having moved by at most `reach_px` or grown all round.
// Null if `now` is another object, or if several have merged into it.
const Front* EarlierSelf(const Front& now, const Fronts& earlier, double reach_px);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_FRONTS_H_
