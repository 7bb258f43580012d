// What the commands that call a coordinator over the network have in common.

#ifndef SWELLGRID_CLIENT_CONNECTION_REMOTE_H_
#define SWELLGRID_CLIENT_CONNECTION_REMOTE_H_

#include <functional>
#include <string>

#include "client/connection/connection.h"
#include "client/terminal/exit_status.h"
#include "core/service/access_file.h"

namespace swellgrid {

struct RemoteOptions {
  // `--access`.
  std::string access;
  bool json = false;
};

// The file that `--access` names, else $SWELLGRID_ACCESS, else swellgrid/access.json in the configuration
// folder.
absl::StatusOr<Access> FindAccess(const std::string& named);

struct Remote {
  const Access& access;
  const Connection& connection;
  // Requested by Ctrl-C.
  std::stop_token stop;
  bool json = false;
  // Once it is set, an error no longer means that nothing was done, and its message says how to go on.
  std::string submission;
};

// Runs a command, and turns its error into a message and an exit status.
ExitStatus WithCoordinator(const RemoteOptions& options,
                           const std::function<absl::StatusOr<ExitStatus>(Remote&)>& command);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_CONNECTION_REMOTE_H_
