// The manual page and the shells' completion. They are written from the commands' own definitions, when the
// program is built.

#ifndef SWELLGRID_CLIENT_OPTIONS_MANUAL_H_
#define SWELLGRID_CLIENT_OPTIONS_MANUAL_H_

#include <string>
#include <vector>

#include "client/options/command.h"

namespace swellgrid {

// The program and the commands below it that are not hidden, each before its own subcommands. Each has gained
// the row of `--help`.
std::vector<Command> ShownCommands(const Command& program);
// With their dashes. A positional argument has none.
std::vector<std::string> NamesOf(const Option& option);

// In roff, for section 1.
std::string ManualPage(const Command& program);

std::string BashCompletion(const Command& program);
std::string ZshCompletion(const Command& program);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_MANUAL_H_
