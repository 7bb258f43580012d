#include "core/project/frame_clock.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swellgrid {

FrameClock::FrameClock(std::optional<double> fps, std::shared_ptr<const FrameTimes> times)
    : fps_(fps.value_or(NAN)), times_(std::move(times)) {}

double FrameClock::ValueAt(double frame) const {
  const std::vector<double>& values = times_->values;
  const double place = frame - times_->first.value(), last = static_cast<double>(values.size() - 1);
  if (place >= last) return values.back() + (place - last) * period();
  if (place <= 0 || std::isnan(place)) return values.front() + place * period();
  const auto before = static_cast<size_t>(place);
  return std::lerp(values[before], values[before + 1], place - before);
}

double FrameClock::FrameOf(double value) const {
  const std::vector<double>& values = times_->values;
  const auto after = std::upper_bound(values.begin(), values.end(), value);
  if (after == values.begin()) return times_->first.value() + (value - values.front()) / period();
  const double before = after[-1], interval = after == values.end() ? period() : *after - before;
  return times_->first.value() + (after - values.begin() - 1) + (value - before) / interval;
}

double FrameClock::Seconds(double frame) const {
  if (even()) return frame / fps_;
  return times_->in_seconds ? ValueAt(frame) : ValueAt(frame) / fps_;
}

double FrameClock::SecondsAfter(FrameIndex from, double frames) const {
  if (even() || !times_->in_seconds) return PeriodsAfter(from, frames) / fps_;
  return ValueAt(from.value() + frames) - ValueAt(from.value());
}

double FrameClock::FrameAt(double seconds) const {
  if (even()) return seconds * fps_;
  return FrameOf(times_->in_seconds ? seconds : seconds * fps_);
}

double FrameClock::PeriodsAfter(FrameIndex from, double frames) const {
  return even() ? frames : (ValueAt(from.value() + frames) - ValueAt(from.value())) / period();
}

double FrameClock::FramesAfter(FrameIndex from, double periods) const {
  return even() ? periods : FrameOf(ValueAt(from.value()) + periods * period()) - from.value();
}

}  // namespace swellgrid
