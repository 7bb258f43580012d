#include "core/trace/channel_choice.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "core/base/unicode.h"

namespace swellgrid {

absl::StatusOr<int> ChannelChoice::FindIn(std::span<const std::string> names) const {
  const std::string wanted = CaseFolded(Trimmed(typed));
  std::vector<int> named;
  for (int i = 0; !wanted.empty() && i < std::ssize(names); ++i) {
    if (CaseFolded(Trimmed(names[i])) == wanted) named.push_back(i);
  }
  if (named.size() == 1) return named[0];
  if (named.size() > 1) {
    return BadInput("several channels are called \"{}\"; choose one by its number: {}", typed,
                    ListOfChannels(names));
  }
  int64_t from_one = int64_t{number} + 1;
  if ((typed.empty() || absl::SimpleAtoi(wanted, &from_one)) && from_one >= 1 &&
      from_one <= std::ssize(names))
    return static_cast<int>(from_one - 1);
  return BadInput("{}, but the file's channels are {}; choose one with --trace-channel",
                  typed.empty() ? fmt::format("the project asks for channel {}", from_one)
                                : fmt::format("channel \"{}\" was asked for", typed),
                  ListOfChannels(names));
}

std::string ListOfChannels(std::span<const std::string> names) {
  constexpr size_t kMostListed = 32;
  std::string list;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i == kMostListed) return list + ", …";
    list += fmt::format("{}{}", i == 0 ? "" : ", ", i + 1);
    if (!names[i].empty()) list += fmt::format(" \"{}\"", names[i]);
  }
  return list;
}

}  // namespace swellgrid
