#include "core/results/nearby_events.h"

#include "core/results/thresholds.h"

namespace swellgrid {

std::vector<NearbyEvent> EventsBefore(const Event& event, std::span<const Event> all) {
  // Events that start together are one wave, marked twice, and so do not compete.
  constexpr double kTogetherSec = 5;
  const FrameClock clock = event.calibration.clock();
  const FrameIndex start = event.frames.first;
  std::vector<NearbyEvent> before;
  for (const Event& other : all) {
    const double start_sec = clock.SecondsAfter(start, other.frames.first - start);
    const double end_sec = clock.SecondsAfter(start, other.frames.last - start + 1);
    if (start_sec < -kTogetherSec && end_sec > -2 * kDcEarliestOnsetSec)
      before.push_back({other.label, start_sec, end_sec});
  }
  return before;
}

}  // namespace swellgrid
