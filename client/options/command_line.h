// The subcommands and their options. CLI11 is slow to compile, so only the files that declare them include
// it.

#ifndef SWELLGRID_CLIENT_OPTIONS_COMMAND_LINE_H_
#define SWELLGRID_CLIENT_OPTIONS_COMMAND_LINE_H_

#include <functional>
#include <string>

#include "client/terminal/exit_status.h"
#include "core/base/status.h"
#include "swellgrid/v1/plan.pb.h"
#include "worker/engine/engine.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace swellgrid {

// Reads the arguments and runs the subcommand that they name.
ExitStatus RunCommandLine(int argc, const char* const* argv);

// `action` runs once the whole line is read, and keeps alive what the options write to.
CLI::App& AddCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                     const std::string& example, std::function<ExitStatus()> action);

// An option with one value. An error from `take` is a usage error, shown after the option's name.
CLI::Option& AddOption(CLI::App& command, const std::string& name, const std::string& value_name,
                       const std::string& help, std::function<absl::Status(const std::string&)> take);

// The projects, `-o`, and the options that `run`, `check` and `submit` share. Paths are made absolute.
void AddRequestOptions(CLI::App& command, v1::Request& request, bool needs_output);
// `--backend`, `--device`, `--threads` and `--memory`.
void AddEngineOptions(CLI::App& command, EngineOptions& options);
void AddJsonFlag(CLI::App& command, bool& json);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_COMMAND_LINE_H_
