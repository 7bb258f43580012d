// The manual page and the shells' completion. They are written from the commands' own definitions, when the
// program is built.

#ifndef SWELLGRID_CLIENT_OPTIONS_MANUAL_H_
#define SWELLGRID_CLIENT_OPTIONS_MANUAL_H_

#include <string>
#include <vector>

namespace swellgrid {

struct OptionHelp {
  // With their dashes. A positional argument has none.
  std::vector<std::string> names;
  // Such as `DIR`, `FILE` or `auto|cpu|cuda`. Empty for a flag.
  std::string value_name;
  std::string text;
  std::string group;
  bool required = false;
  // Of a positional argument.
  bool repeats = false;
};

struct CommandHelp {
  // All that is typed, such as `swellgrid token add`.
  std::string words;
  std::string summary;
  std::string example;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> subcommands;

  std::string name() const { return words.substr(words.rfind(' ') + 1); }
  // This one and all below it, each before its own subcommands.
  std::vector<const CommandHelp*> Flattened() const;
};

// In roff, for section 1.
std::string ManualPage(const CommandHelp& program);

std::string BashCompletion(const CommandHelp& program);
std::string ZshCompletion(const CommandHelp& program);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_MANUAL_H_
