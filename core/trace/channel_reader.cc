#include "core/trace/channel_reader.h"

#include "core/base/unicode.h"
#include "core/trace/units.h"

namespace swellgrid {

ChannelInfo DescribeChannel(std::span<const std::string> names, int place, std::string_view unit,
                            const ChannelChoice& choice) {
  ChannelInfo info{.name = names[place], .unit = UsualSpellingOf(unit)};
  const bool by_name = !choice.typed.empty() && CaseFolded(Trimmed(choice.typed)) == CaseFolded(info.name);
  if (names.size() > 1 && !by_name) {
    info.notices.push_back(fmt::format("channel {} is read, of {}; --trace-channel chooses one by its name",
                                       place + 1, ListOfChannels(names)));
  }
  if (!MillivoltsIn(info.unit)) {
    info.notices.push_back(fmt::format("the channel {}, so the DC shift cannot be given in mV",
                                       info.unit.empty() ? "states no unit, such as (mV) in its heading"
                                                         : fmt::format("is in \"{}\"", info.unit)));
  }
  return info;
}

absl::Status NotATrace(std::string_view cause) {
  return BadInput(
      "{}. A trace is a file of WaveSurfer (.h5) or pClamp (.abf), an EDF file, or text with a column of "
      "times and one for each channel",
      cause);
}

}  // namespace swellgrid
