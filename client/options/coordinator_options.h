// The coordinator's options, each of which is also a line of its `--config` file.

#ifndef SWELLGRID_CLIENT_OPTIONS_COORDINATOR_OPTIONS_H_
#define SWELLGRID_CLIENT_OPTIONS_COORDINATOR_OPTIONS_H_

#include <optional>
#include <string>

#include "client/options/command.h"
#include "coordinator/daemon/daemon.h"

namespace swellgrid {

OptionRows CoordinatorRows(DaemonOptions& options);
// Once all options are taken: fills in the defaults that depend on others, and refuses if one is missing.
absl::StatusOr<DaemonOptions> CompletedDaemonOptions(DaemonOptions options);

// `HOST:PORT`, `HOST`, `:PORT` for every address, or `off`, which gives nothing.
absl::StatusOr<std::optional<HostAndPort>> ParseMetricsListen(const std::string& text, int default_port);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_COORDINATOR_OPTIONS_H_
