// The subcommands that need no cluster.

#ifndef SWELLGRID_CLIENT_COMMANDS_LOCAL_COMMANDS_H_
#define SWELLGRID_CLIENT_COMMANDS_LOCAL_COMMANDS_H_

#include <string>

#include "client/terminal/exit_status.h"
#include "swellgrid/v1/plan.pb.h"
#include "worker/engine/engine.h"

namespace swellgrid {

ExitStatus RunCommand(const v1::Request& request, const EngineOptions& engine, bool json);
ExitStatus CheckCommand(const v1::Request& request, bool json);
// `folder` is absolute.
ExitStatus DemoCommand(const std::string& folder, const EngineOptions& engine, bool json);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_COMMANDS_LOCAL_COMMANDS_H_
