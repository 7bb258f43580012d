// Commands and their options, as rows. The parser, `--help`, the `--config` file, the manual page and the
// shells' completion all read the same rows.

#ifndef SWELLGRID_CLIENT_OPTIONS_COMMAND_H_
#define SWELLGRID_CLIENT_OPTIONS_COMMAND_H_

#include <functional>
#include <string>
#include <vector>

#include "client/terminal/exit_status.h"
#include "core/base/status.h"

namespace swellgrid {

// Stores one value of an option. Its error is shown after the option's name.
using TakeValue = std::function<absl::Status(const std::string&)>;

struct Option {
  // If one that does not repeat is given twice, the last value counts.
  enum Count { kOptional, kRequired, kAnyNumber, kOneOrMore };

  // `--stack` or `-o,--output`. Empty for a positional argument.
  std::string names;
  // Such as `N` or `auto|cpu|cuda`; empty for a flag. `DIR` and `FILE` are completed as paths, and in a
  // `--config` file start at that file's folder.
  std::string value_name;
  std::string help;
  TakeValue take;
  Count count = kOptional;
  // Its heading in `--help`.
  std::string group = "Options";
  // In place of `take`, for `--version`: what to print before the program ends.
  std::function<std::string()> answer;

  bool required() const { return count == kRequired || count == kOneOrMore; }
  bool repeats() const { return count == kAnyNumber || count == kOneOrMore; }
};

using OptionRows = std::vector<Option>;

struct Command {
  // All that is typed, such as `swellgrid token add`.
  std::string words;
  // Empty for a command that is hidden, since only the program or its build runs it.
  std::string summary;
  std::string example;
  OptionRows options;
  // Runs once every option has been taken. A command has either this or subcommands.
  std::function<ExitStatus()> action;
  std::vector<Command> subcommands;
  // Where its `--config` option stores the path of a file of `name = value` lines, if it has that option.
  const std::string* config = nullptr;

  std::string name() const { return words.substr(words.rfind(' ') + 1); }
  bool hidden() const { return summary.empty(); }
};

// Gives each option its values, and runs the subcommand that the arguments name. An error is a mistake in the
// arguments or in their `--config` file, and then nothing has run.
absl::StatusOr<ExitStatus> ParseAndRun(const Command& program, int argc, const char* const* argv);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_COMMAND_H_
