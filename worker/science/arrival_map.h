// When the wave reached each pixel.

#ifndef SWELLGRID_WORKER_SCIENCE_ARRIVAL_MAP_H_
#define SWELLGRID_WORKER_SCIENCE_ARRIVAL_MAP_H_

#include <cstdint>
#include <span>

#include "core/base/image.h"

namespace swellgrid {

// Pixels that something else owns: the event frame, from 0, at which each is first covered, or -1.
struct ArrivalMap {
  Size size;
  std::span<const int32_t> frames;
  // Sets the lengths over which the map is examined. Without a scale it is a guess, and no result is in mm.
  double px_per_mm = 0;

  const int32_t* row(int y) const { return frames.data() + static_cast<size_t>(y) * size.width; }
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_ARRIVAL_MAP_H_
