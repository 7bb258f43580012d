// Where a wave began.

#ifndef SWELLGRID_WORKER_SCIENCE_ORIGINS_H_
#define SWELLGRID_WORKER_SCIENCE_ORIGINS_H_

#include <cstdint>
#include <vector>

#include "worker/science/arrival_map.h"

namespace swellgrid {

// The places from which a front grew to some size before it met another; the first to start comes first.
// `recruited_px` counts the map's covered pixels, and is not zero.
std::vector<Point> FindOrigins(const ArrivalMap& map, int64_t recruited_px);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_ORIGINS_H_
