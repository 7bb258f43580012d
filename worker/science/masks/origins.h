// Where a wave began.

#ifndef SWELLGRID_WORKER_SCIENCE_MASKS_ORIGINS_H_
#define SWELLGRID_WORKER_SCIENCE_MASKS_ORIGINS_H_

#include <cstdint>
#include <vector>

#include "worker/science/masks/arrival_map.h"

namespace swellgrid {

// The places from which a front grew to some size before it met another; the first to start comes first.
// The wave has reached some pixel of the map.
std::vector<Point> FindOrigins(const ArrivalMap& map);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_MASKS_ORIGINS_H_
