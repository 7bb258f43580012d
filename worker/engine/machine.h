// What this process may use, which under Slurm or in a container is less than the machine has.

#ifndef SWELLGRID_WORKER_ENGINE_MACHINE_H_
#define SWELLGRID_WORKER_ENGINE_MACHINE_H_

#include <cstdint>
#include <optional>

#include "core/base/file_system.h"

namespace swellgrid {

// Each is absent where nothing sets a limit.
struct ResourceLimits {
  std::optional<double> cores;
  std::optional<uint64_t> memory_bytes;
};

// The tightest limits on the groups that `membership` (as /proc/self/cgroup) names and on their ancestors, in
// either version of the hierarchy at `root`.
ResourceLimits ReadCgroupLimits(const Path& membership, const Path& root);

// The least of what the machine, the process's limits, its cgroups and Slurm's variables allow.
int AllowedThreads();
uint64_t AllowedMemoryBytes();

// True inside a Slurm job that was given no GPU. Most clusters do not hide the node's cards from such a job,
// though they are other people's.
bool SlurmGaveNoGpu();

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_MACHINE_H_
