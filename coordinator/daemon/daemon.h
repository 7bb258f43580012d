// The coordinator as a daemon: its state folder, certificate, ports and first access files.

#ifndef SWELLGRID_COORDINATOR_DAEMON_DAEMON_H_
#define SWELLGRID_COORDINATOR_DAEMON_DAEMON_H_

#include <chrono>
#include <optional>
#include <stop_token>
#include <vector>

#include "coordinator/slurm/options.h"
#include "core/service/access_file.h"

namespace swellgrid {

struct MetricsOptions {
  // Nothing for no metrics.
  std::optional<HostAndPort> listen = HostAndPort{"127.0.0.1", 7371};
  // Unless it was asked for, an address that cannot be had does not keep the coordinator from starting.
  bool asked_for = false;
};

// Paths are absolute.
struct DaemonOptions {
  Path state;
  HostAndPort listen{"127.0.0.1", 7370};
  // Where others reach it. By default the address that it listens on, or the host's name if that is every
  // address.
  HostAndPort advertise;
  MetricsOptions metrics;
  std::vector<Path> data_roots;
  std::chrono::milliseconds lease = std::chrono::seconds(30);
  std::chrono::seconds keep = std::chrono::days(30);
  // The lab's own certificate, if it has one.
  Path tls_chain;
  Path tls_key;
  Path tls_authority;
  // For each user.
  int max_jobs = 100'000;
  uint64_t max_upload_bytes = uint64_t{500} << 30;
  // For each admission and assembly.
  uint64_t task_memory_bytes = uint64_t{4} << 30;
  // Present if it starts workers through Slurm.
  std::optional<SlurmOptions> slurm;
};

// Refuses what does not go together, or cannot work. It changes nothing.
absl::Status CheckDaemonOptions(const DaemonOptions& options);

// Serves until `stop` is requested. It starts the log, so it is called once, before other threads log.
absl::Status RunDaemon(const DaemonOptions& options, const std::stop_token& stop);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_DAEMON_DAEMON_H_
