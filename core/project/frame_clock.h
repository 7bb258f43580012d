// When each frame of a stack was taken.

#ifndef SWELLGRID_CORE_PROJECT_FRAME_CLOCK_H_
#define SWELLGRID_CORE_PROJECT_FRAME_CLOCK_H_

#include <memory>
#include <optional>
#include <vector>

#include "core/base/frame_index.h"

namespace swellgrid {

// The times of consecutive frames that are not evenly spaced.
struct FrameTimes {
  FrameIndex first;
  // From the stack's first frame, and strictly rising. At least one.
  std::vector<double> values;
  // Whether they are seconds, or frame periods as a frame counter gives them.
  bool in_seconds = false;
};

// Times count from the stack's first frame. A fractional frame lies between its neighbours' times, and frames
// outside those whose times are known follow at the usual rate. Without a rate, all seconds are NaN.
// It is cheap to copy, and may be shared between threads.
class FrameClock {
 public:
  explicit FrameClock(std::optional<double> fps) : FrameClock(fps, nullptr) {}
  FrameClock(std::optional<double> fps, std::shared_ptr<const FrameTimes> times);

  bool even() const { return times_ == nullptr; }

  // On an even clock, exactly `frame / fps`.
  double Seconds(double frame) const;
  double Seconds(FrameIndex frame) const { return Seconds(frame.value()); }
  // From `from` to the frame that is `frames` after it. On an even clock, exactly `frames / fps`.
  double SecondsAfter(FrameIndex from, double frames) const;
  // From the first of `frames` to the one after their last.
  double Duration(FrameRange frames) const { return SecondsAfter(frames.first, frames.size()); }
  // The fractional frame at a time: the inverse of Seconds.
  double FrameAt(double seconds) const;

  // As SecondsAfter, in periods of the usual rate, so it needs no rate. On an even clock, exactly `frames`.
  double PeriodsAfter(FrameIndex from, double frames) const;
  // The inverse of PeriodsAfter.
  double FramesAfter(FrameIndex from, double periods) const;

 private:
  // In the unit of `times_`.
  double ValueAt(double frame) const;
  double FrameOf(double value) const;
  double period() const { return times_->in_seconds ? 1 / fps_ : 1; }

  double fps_;
  std::shared_ptr<const FrameTimes> times_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_FRAME_CLOCK_H_
