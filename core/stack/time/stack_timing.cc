#include "core/stack/time/stack_timing.h"

#include <algorithm>
#include <cmath>

#include "core/base/size_limits.h"

namespace swellgrid {
namespace {

std::shared_ptr<const FrameTimes> FrameTimesOf(const v1::FrameTable& table) {
  if (table.timing() == v1::TIMING_EVEN || table.frames().empty()) return nullptr;
  FrameTimes times{.first = FrameIndex(table.first_frame()),
                   .in_seconds = table.timing() == v1::TIMING_RECORDED};
  times.values.reserve(table.frames_size());
  for (const v1::FrameSource& frame : table.frames()) times.values.push_back(frame.time());
  return std::make_shared<const FrameTimes>(std::move(times));
}

std::optional<double> FilesRateOf(const v1::FrameTable& table) {
  return std::isnormal(table.files_fps()) && table.files_fps() > 0 ? std::optional(table.files_fps())
                                                                   : std::nullopt;
}

}  // namespace

absl::StatusOr<StackTiming> TimingOf(const v1::FrameTable& table) {
  StackTiming timing{FilesRateOf(table), FrameTimesOf(table), table.stored_first(),
                     std::max(table.stored_step(), 1), table.frame_count()};
  const auto falls = [](double before, double after) {
    return !(before < after) || !std::isfinite(after - before);
  };
  const bool rises =
      !timing.times || std::ranges::adjacent_find(timing.times->values, falls) == timing.times->values.end();
  if (!rises || timing.stored_first < 0 ||
      std::max(timing.stored_first, timing.stored_step) > kMaxStackFrames)
    return BadInput("the table of frames is not valid");
  return timing;
}

std::optional<double> RateOf(const v1::FrameTable& table, const v1::Settings& settings) {
  return settings.has_fps() ? settings.fps() : FilesRateOf(table);
}

FrameClock ClockOf(const v1::FrameTable& table, const v1::Settings& settings) {
  return {RateOf(table, settings), FrameTimesOf(table)};
}

}  // namespace swellgrid
