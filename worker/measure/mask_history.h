// All the measured masks of an event, kept as what changes from one frame to the next.

#ifndef SWELLGRID_WORKER_MEASURE_MASK_HISTORY_H_
#define SWELLGRID_WORKER_MEASURE_MASK_HISTORY_H_

#include <cstdint>
#include <vector>

#include "core/base/bit_mask.h"

namespace swellgrid {

class MaskHistory {
 public:
  struct Frame {
    int64_t area_px = 0;
    // These two are against the last mask that was not empty. An empty mask has neither.
    int64_t gained_px = 0;
    std::vector<PixelRun> changes;
  };

  explicit MaskHistory(Size size) : last_(size), changed_(size) {}

  // Masks come in order, from the event's first frame. `area_px` counts the mask's pixels.
  void Add(const BitMask& mask, int64_t area_px);
  void AddEmpty() { frames_.emplace_back(); }

  Size size() const { return last_.size(); }
  const std::vector<Frame>& frames() const { return frames_; }
  // The last mask that was not empty.
  const BitMask& last() const { return last_; }
  // Turns the mask before `frame` into that of `frame`, or that one back into the one before.
  void Toggle(int frame, BitMask& mask) const;

 private:
  std::vector<Frame> frames_;
  BitMask last_;
  int64_t last_px_ = 0;
  BitMask changed_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_MASK_HISTORY_H_
