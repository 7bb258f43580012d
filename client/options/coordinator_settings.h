// The coordinator's settings. Each is an option on the command line and a line of the `--config` file.

#ifndef SWELLGRID_CLIENT_OPTIONS_COORDINATOR_SETTINGS_H_
#define SWELLGRID_CLIENT_OPTIONS_COORDINATOR_SETTINGS_H_

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "coordinator/daemon/daemon.h"

namespace swellgrid {

struct CoordinatorSetting {
  // Without the dashes before it.
  std::string name;
  // Empty for a flag, whose value is `yes` or `no`.
  std::string value_name;
  std::string help;
  // A relative path is taken from `folder`.
  std::function<absl::Status(const std::string& value, const Path& folder, DaemonOptions&)> take;
  bool repeats = false;
};

const std::vector<CoordinatorSetting>& CoordinatorSettings();

struct GivenSetting {
  const CoordinatorSetting* setting = nullptr;
  std::string value;
  // For messages: `--listen`, or `lab.conf: line 3: listen`.
  std::string place;
  // Empty for the working folder.
  Path folder;
};

// Lines of `name = value`, with comments after `#`. A value may be quoted. `path` is the file's.
absl::StatusOr<std::vector<GivenSetting>> ParseConfig(std::string_view text, const Path& path);

// A setting on the command line takes the place of all its lines in the file.
absl::StatusOr<DaemonOptions> DaemonOptionsOf(const std::vector<GivenSetting>& command_line,
                                              const std::vector<GivenSetting>& file);

// `HOST:PORT`, `HOST`, `:PORT` for every address, or `off`, which gives nothing.
absl::StatusOr<std::optional<HostAndPort>> ParseMetricsListen(const std::string& text, int default_port);

// Seconds, or with a unit: `90s`, `10m`, `1h30m`.
absl::StatusOr<std::chrono::milliseconds> ParseDuration(const std::string& text);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_COORDINATOR_SETTINGS_H_
