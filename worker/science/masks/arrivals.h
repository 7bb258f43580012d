// When the wave reached each pixel, from masks that may have specks, leaks and gaps. docs/waves.md has the
// rules.

#ifndef SWELLGRID_WORKER_SCIENCE_MASKS_ARRIVALS_H_
#define SWELLGRID_WORKER_SCIENCE_MASKS_ARRIVALS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/results/measurements.h"
#include "worker/measure/mask_history.h"

namespace swellgrid {

struct EventMasks {
  const MaskHistory& history;
  std::span<const MaskFault> faults;
  // Null for the whole frame.
  const BitMask* roi = nullptr;
  // Guesses will do for these two: they only set what counts as brief and as a leap.
  double fps = 0;
  double px_per_mm = 0;
};

// By pixel: the event frame, from 0, that first shows the wave there, or -1.
std::vector<int32_t> FindArrivals(const EventMasks& masks);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_MASKS_ARRIVALS_H_
