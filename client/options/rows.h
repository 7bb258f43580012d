// Short ways to write the rows of command.h. A row refers to what it stores into, which must outlive it.

#ifndef SWELLGRID_CLIENT_OPTIONS_ROWS_H_
#define SWELLGRID_CLIENT_OPTIONS_ROWS_H_

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "client/options/command.h"
#include "client/options/option_values.h"

namespace swellgrid {

// Gives `set` what `parse` makes of the value.
template <typename Parse, typename Set>
TakeValue Parsed(Parse parse, Set set) {
  return [parse = std::move(parse), set = std::move(set)](const std::string& text) -> absl::Status {
    SG_ASSIGN_OR_RETURN(const auto value, parse(text));
    set(value);
    return absl::OkStatus();
  };
}

template <typename Field, typename Parse>
TakeValue Into(Field& field, Parse parse) {
  return Parsed(parse, [&field](const auto& value) { field = value; });
}

inline auto CountFrom(int least, int most) {
  return [=](const std::string& text) { return ParseCount(text, least, most); };
}

inline absl::StatusOr<std::string> AsTyped(const std::string& text) { return text; }

Option Flag(std::string names, std::string help, std::function<void()> set);
// `set` is given the index of the word that was typed.
Option Choice(std::string names, const std::vector<std::string>& words, std::string help,
              std::function<void(int)> set);

OptionRows Grouped(const std::string& heading, OptionRows rows);
OptionRows Joined(std::initializer_list<OptionRows> parts);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_ROWS_H_
