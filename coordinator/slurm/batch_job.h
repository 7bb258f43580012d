// The Slurm job that runs one worker. It is made from the administrator's options and the allocation's name
// alone, so it holds no token and nothing of any user's.

#ifndef SWELLGRID_COORDINATOR_SLURM_BATCH_JOB_H_
#define SWELLGRID_COORDINATOR_SLURM_BATCH_JOB_H_

#include <optional>
#include <string>
#include <string_view>

#include "coordinator/slurm/options.h"

namespace swellgrid {

// An allocation's name is its token's. No other token can have a colon in its name.
inline constexpr std::string_view kAllocationPrefix = "slurm:";

std::string JobNameOf(const std::string& allocation);
// Nothing for a job that is no swellgrid worker's.
std::optional<std::string> AllocationOf(std::string_view job_name);
Path AccessFileOf(const SlurmOptions& options, const std::string& allocation);
Path LogOf(const SlurmOptions& options, const std::string& allocation);

// With `sbatch` first. The script is its standard input.
Words SbatchCommand(const SlurmOptions& options, const std::string& allocation);
// `options` names the program.
std::string BatchScript(const SlurmOptions& options, const std::string& allocation);
// The script, with the command that submits it as a comment.
std::string DryRunText(const SlurmOptions& options);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_BATCH_JOB_H_
