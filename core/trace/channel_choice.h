#ifndef SWELLGRID_CORE_TRACE_CHANNEL_CHOICE_H_
#define SWELLGRID_CORE_TRACE_CHANNEL_CHOICE_H_

#include <span>
#include <string>

#include "core/base/status.h"

namespace swellgrid {

inline constexpr int kMaxChannels = 1024;

// One of a recording's channels.
struct ChannelChoice {
  // The project's, from 0.
  int number = 0;
  // What the user typed in its place, if anything: a name in any letter case, or else a number from 1.
  std::string typed;

  // The channel's place among `names`. The error lists them.
  absl::StatusOr<int> FindIn(std::span<const std::string> names) const;
};

// `1 "DC", 2 "Stimulus"`.
std::string ListOfChannels(std::span<const std::string> names);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_CHANNEL_CHOICE_H_
