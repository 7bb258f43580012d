// A few reduced overlays of an event, for the report's slider.

#ifndef SWELLGRID_WORKER_SCIENCE_SMALL_FRAMES_H_
#define SWELLGRID_WORKER_SCIENCE_SMALL_FRAMES_H_

#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/status.h"
#include "core/results/findings.h"

namespace swellgrid {

// Different frames may be added from several threads at once.
class SmallFrames {
 public:
  // Picks frames evenly from `frames`, its first and last among them.
  explicit SmallFrames(FrameRange frames);

  bool Wants(FrameIndex frame) const;
  // `frame` is wanted. `grey` is 8-bit.
  absl::Status Add(FrameIndex frame, FrameView grey, const BitMask& mask);
  // Those that were added, in order.
  std::vector<SmallFrame> Take();

 private:
  // The size of `frames_` if it is not wanted.
  size_t PlaceOf(FrameIndex frame) const;

  std::vector<SmallFrame> frames_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SMALL_FRAMES_H_
