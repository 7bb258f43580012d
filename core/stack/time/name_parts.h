#ifndef SWELLGRID_CORE_STACK_TIME_NAME_PARTS_H_
#define SWELLGRID_CORE_STACK_TIME_NAME_PARTS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace swellgrid {

// A run of digits in a file's name.
struct NameNumber {
  int64_t value = 0;
  int digits = 0;
  // With decimals: the digits after the point.
  std::string fraction;
};

// A file's name in lower case, taken apart.
struct NameParts {
  // Those before each number, and one after the last. A dye's or a colour's name is `@` here.
  std::vector<std::string> texts;
  std::vector<NameNumber> numbers;
  // The names of dyes and colours.
  std::string dyes;

  // The texts, with `/` for each number.
  std::string Pattern() const;
  // The letters just before a number, less one `_` or `-`; those just after it.
  std::string_view WordBefore(size_t number) const;
  std::string_view WordAfter(size_t number) const;
  // Whether the number can only be a channel's: `Ch2`, or the `C2-` with which ImageJ names a channel.
  bool NamesChannel(size_t number) const;
};

// With `decimals`, `10.25` or `10,25` is one number; `12.30.05` never is. `1-30-05 PM` is read as `13-30-05`.
NameParts SplitName(std::string_view name, bool decimals);

// `words` has a space on either side of each.
bool IsAmong(std::string_view word, std::string_view words);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_NAME_PARTS_H_
