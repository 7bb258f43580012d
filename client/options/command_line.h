// The program's commands.

#ifndef SWELLGRID_CLIENT_OPTIONS_COMMAND_LINE_H_
#define SWELLGRID_CLIENT_OPTIONS_COMMAND_LINE_H_

#include "client/terminal/exit_status.h"

namespace swellgrid {

// Reads the arguments and runs the command that they name.
ExitStatus RunCommandLine(int argc, const char* const* argv);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_COMMAND_LINE_H_
