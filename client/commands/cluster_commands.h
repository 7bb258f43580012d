// The cluster's subcommands. docs/cluster.md is their manual.

#ifndef SWELLGRID_CLIENT_COMMANDS_CLUSTER_COMMANDS_H_
#define SWELLGRID_CLIENT_COMMANDS_CLUSTER_COMMANDS_H_

#include <string>
#include <vector>

#include "client/connection/remote.h"
#include "coordinator/daemon/daemon.h"
#include "worker/agent/agent.h"

namespace swellgrid {

ExitStatus CoordinatorCommand(const DaemonOptions& options);
ExitStatus WorkerCommand(const std::string& access, EngineOptions engine, AgentOptions agent,
                         const std::optional<HostAndPort>& metrics_listen);

absl::StatusOr<ExitStatus> SubmitCommand(Remote& remote, const v1::Request& request, bool upload, bool wait);
absl::StatusOr<ExitStatus> WatchCommand(Remote& remote, const std::string& id);
absl::StatusOr<ExitStatus> RetryCommand(Remote& remote, const std::string& id, bool wait);
// An empty `output` is the submission's own.
absl::StatusOr<ExitStatus> FetchCommand(Remote& remote, const std::string& id, const std::string& output,
                                        bool overwrite);

// Without an id, it lists `count` submissions, from the one before `after`.
absl::StatusOr<ExitStatus> StatusCommand(Remote& remote, const std::string& id, int count,
                                         const std::string& after);
absl::StatusOr<ExitStatus> CancelCommand(Remote& remote, const std::string& id);
absl::StatusOr<ExitStatus> WorkersCommand(Remote& remote);

absl::StatusOr<ExitStatus> TokenAddCommand(Remote& remote, const std::string& name, const std::string& role,
                                           const std::vector<std::string>& roots, const Path& file);
absl::StatusOr<ExitStatus> TokenListCommand(Remote& remote);
absl::StatusOr<ExitStatus> TokenRevokeCommand(Remote& remote, const std::string& name);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_COMMANDS_CLUSTER_COMMANDS_H_
