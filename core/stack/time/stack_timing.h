// The clock that a frame table, or a slice of one, gives.

#ifndef SWELLGRID_CORE_STACK_TIME_STACK_TIMING_H_
#define SWELLGRID_CORE_STACK_TIME_STACK_TIMING_H_

#include <optional>

#include "core/project/project.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// Refuses times that do not rise, since a table may come over the network.
absl::StatusOr<StackTiming> TimingOf(const v1::FrameTable& table);

// Of a recording that has no project. The table is one that ListRecording made with these settings.
std::optional<double> RateOf(const v1::FrameTable& table, const v1::Settings& settings);
FrameClock ClockOf(const v1::FrameTable& table, const v1::Settings& settings);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_STACK_TIMING_H_
