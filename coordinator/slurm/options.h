// What an administrator says about Slurm, read as they type it.

#ifndef SWELLGRID_COORDINATOR_SLURM_OPTIONS_H_
#define SWELLGRID_COORDINATOR_SLURM_OPTIONS_H_

#include <chrono>
#include <string>
#include <vector>

#include "core/service/access_file.h"

namespace swellgrid {

using Words = std::vector<std::string>;

// Paths are absolute.
struct SlurmOptions {
  std::chrono::minutes time_limit{0};
  // Shared with the compute nodes.
  Path folder;
  Words sbatch_options;
  Words worker_options;
  int max_workers = 4;
  std::chrono::milliseconds idle_exit = std::chrono::minutes(1);
  // As the compute nodes see it. Empty for this one.
  Path program;
  bool dry_run = false;
};

// Splits as a shell does, with quotes, backslashes and comments, but expands nothing. It takes `#SBATCH`
// lines, and the dashes and quotes that a web page puts in.
absl::StatusOr<Words> SplitWords(const std::string& text);

// Refuses the options that the coordinator sets itself, or under which it would lose track of a job.
absl::Status CheckSbatchOptions(const Words& words);
// The one that `--clusters` names, else the environment's. Empty for the local one.
std::string ClusterOf(const Words& sbatch_options);

// Refuses addresses at which no other machine can call. `advertised` is what access files name.
absl::Status CheckReachable(const std::string& listen_host, const std::string& advertised_host);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_SLURM_OPTIONS_H_
