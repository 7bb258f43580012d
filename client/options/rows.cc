#include "client/options/rows.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace swellgrid {

Option Flag(std::string names, std::string help, std::function<void()> set) {
  return {std::move(names), "", std::move(help), [set = std::move(set)](const std::string& /*text*/) {
            set();
            return absl::OkStatus();
          }};
}

Option Choice(std::string names, const std::vector<std::string>& words, std::string help,
              std::function<void(int)> set) {
  const auto index_of = [words](const std::string& text) -> absl::StatusOr<int> {
    const auto word = std::ranges::find(words, absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)));
    if (word == words.end()) return BadInput("\"{}\" is not one of {}", text, absl::StrJoin(words, ", "));
    return word - words.begin();
  };
  return {std::move(names), absl::StrJoin(words, "|"), std::move(help), Parsed(index_of, std::move(set))};
}

OptionRows Grouped(const std::string& heading, OptionRows rows) {
  for (Option& row : rows) row.group = heading;
  return rows;
}

OptionRows Joined(std::initializer_list<OptionRows> parts) {
  OptionRows rows;
  for (const OptionRows& part : parts) rows.insert(rows.end(), part.begin(), part.end());
  return rows;
}

}  // namespace swellgrid
