// Each allocation has a worker's token of its own, in a private file that its job reads. The file is on disk
// from before the job is submitted until it has ended, so a restart finds the allocations by these files.

#ifndef SWELLGRID_COORDINATOR_SLURM_ALLOCATION_TOKENS_H_
#define SWELLGRID_COORDINATOR_SLURM_ALLOCATION_TOKENS_H_

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/access/tokens.h"
#include "coordinator/slurm/options.h"

namespace swellgrid {

class AllocationTokens {
 public:
  virtual ~AllocationTokens() = default;

  // The allocations that have one.
  virtual std::vector<std::string> Issued() = 0;
  // Gives a new allocation's name.
  virtual absl::StatusOr<std::string> Issue() = 0;
  virtual absl::Status Revoke(const std::string& allocation) = 0;
  // Whether this coordinator made the name, and not another of the same account.
  virtual bool IsOurs(const std::string& allocation) const = 0;
  // The end of its job's log.
  virtual std::string LastWords(const std::string& allocation) = 0;
};

// `access` lacks only the token. `tokens` must outlive it.
std::unique_ptr<AllocationTokens> MakeAllocationTokens(SlurmOptions options, const Path& state, Access access,
                                                       Tokens& tokens);

// For a coordinator that has no Slurm any more, and so would not see its allocations end.
absl::Status RevokeAllocationTokens(Tokens& tokens);

// Removes the logs of this coordinator's jobs that nothing has been written to for that long.
absl::Status ExpireLogs(const SlurmOptions& options, const Path& state, std::chrono::seconds keep);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_ALLOCATION_TOKENS_H_
