// Runs the allocator against the real clock, Slurm and queue.

#ifndef SWELLGRID_COORDINATOR_SLURM_ALLOCATION_LOOP_H_
#define SWELLGRID_COORDINATOR_SLURM_ALLOCATION_LOOP_H_

#include <thread>

#include "coordinator/service.h"
#include "coordinator/slurm/options.h"

namespace swellgrid {

// Names the program if the options do not, and refuses options that are missing or that Slurm would misread.
// It changes no file.
absl::StatusOr<SlurmOptions> Completed(SlurmOptions options);

// Checks that Slurm's commands are there, and makes the folder.
absl::Status PrepareForSlurm(const SlurmOptions& options);

// Until the thread is stopped, which leaves the allocations for the next start. `access` lacks only the
// token.
std::jthread StartAllocating(const SlurmOptions& options, const Path& state, const Access& access,
                             Coordinator& coordinator);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_ALLOCATION_LOOP_H_
