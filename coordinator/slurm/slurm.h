// What the allocator needs of Slurm. An error's message is Slurm's own.

#ifndef SWELLGRID_COORDINATOR_SLURM_SLURM_H_
#define SWELLGRID_COORDINATOR_SLURM_SLURM_H_

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "coordinator/slurm/options.h"

namespace swellgrid {

struct SlurmJob {
  enum class Phase {
    // Its script has not begun.
    kPending,
    // Also while Slurm is ending it: its worker may still be handing back its jobs.
    kRunning,
    kSuspended,
    kEnded,
  };

  std::string allocation;
  std::string id;
  Phase phase = Phase::kPending;
  // In Slurm's words, such as `PENDING` and `Resources`. The reason is empty if there is none.
  std::string state;
  std::string reason;

  bool operator==(const SlurmJob&) const = default;
};

class Slurm {
 public:
  virtual ~Slurm() = default;

  // All of this account's jobs that are workers. Those that ended some minutes ago are missing.
  virtual absl::StatusOr<std::vector<SlurmJob>> List() = 0;
  // Gives the job's id. After an error the job may exist all the same.
  virtual absl::StatusOr<std::string> Submit(const std::string& allocation) = 0;
  virtual absl::Status Cancel(const std::string& id) = 0;
  // It leaves a job alone that has started meanwhile.
  virtual absl::Status CancelIfPending(const std::string& id) = 0;
};

// Through sbatch, squeue and scancel. Once `stop` is requested, its calls give kCancelled.
std::unique_ptr<Slurm> MakeSlurmCommands(SlurmOptions options, std::stop_token stop);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_SLURM_H_
