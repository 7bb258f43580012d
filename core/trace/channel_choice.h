#ifndef SWELLGRID_CORE_TRACE_CHANNEL_CHOICE_H_
#define SWELLGRID_CORE_TRACE_CHANNEL_CHOICE_H_

#include <span>
#include <string>

#include "core/base/status.h"

namespace swellgrid {

inline constexpr int kMaxChannels = 1024;

// One of a recording's channels, which count from 0.
struct ChannelChoice {
  // The project's.
  int number = 0;
  // What the user typed in its place, if anything: a name in any letter case, or else a number.
  std::string typed;

  // The channel's place among `names`. The error lists them.
  absl::StatusOr<int> FindIn(std::span<const std::string> names) const;
};

// `0 "DC", 1 "Stimulus"`.
std::string ListOfChannels(std::span<const std::string> names);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_CHANNEL_CHOICE_H_
