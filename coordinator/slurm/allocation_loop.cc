#include "coordinator/slurm/allocation_loop.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "coordinator/slurm/allocator.h"
#include "core/base/process/program.h"
#include "core/service/monitoring/log.h"
#include "core/service/pause.h"

namespace swellgrid {
namespace {

constexpr std::chrono::milliseconds kStep{250};

}  // namespace

absl::StatusOr<SlurmOptions> Completed(SlurmOptions options) {
  if (options.time_limit.count() == 0)
    return BadInput("Slurm needs --slurm-time, each worker's time limit, such as 2h");
  if (options.folder.empty())
    return BadInput("Slurm needs --slurm-dir, a folder that the compute nodes share");
  SG_RETURN_IF_ERROR(CheckSbatchOptions(options.sbatch_options));
  if (options.program.empty()) {
    std::error_code error;
    options.program = std::filesystem::read_symlink("/proc/self/exe", error);
    if (error) return BadInput("cannot find this program's own path; give --slurm-program");
  }
  // In the name of a log, Slurm drops a backslash.
  const auto misread = [](char c) { return absl::ascii_iscntrl(c) || c == '\\'; };
  if (std::ranges::any_of(options.folder.native(), misread)) {
    return BadInput("--slurm-dir: Slurm cannot use a path with a backslash or a control character");
  }
  return options;
}

absl::Status PrepareForSlurm(const SlurmOptions& options) {
  for (const char* command : {"sbatch", "squeue", "scancel"}) {
    if (!IsInPath(command)) return BadInput("Slurm's {} is not in this service's PATH", command);
  }
  absl::Status made = LocalFileSystem().MakeFolders(options.folder);
  if (made.ok() && access((options.folder / ".").c_str(), W_OK) != 0) made = LastError(options.folder);
  return Within("--slurm-dir", made);
}

std::jthread StartAllocating(const SlurmOptions& options, const Path& state, const Access& access,
                             Coordinator& coordinator) {
  Log("Slurm: up to {} workers, each for {} min", options.max_workers, options.time_limit.count());
  v1::SlurmStatus first;
  first.set_max_workers(options.max_workers);
  coordinator.NoteSlurm(first);
  return std::jthread([options, state, access, &coordinator](const std::stop_token& stop) {
    const std::unique_ptr<Slurm> slurm = MakeSlurmCommands(options, stop);
    const std::unique_ptr<AllocationTokens> allocation_tokens =
        MakeAllocationTokens(options, state, access, coordinator.tokens());
    Allocator allocator(options, {.now = std::chrono::steady_clock::now,
                                  .take_demand = [&] { return coordinator.TakeDemand(); },
                                  .slurm = *slurm,
                                  .allocation_tokens = *allocation_tokens,
                                  .metrics = coordinator.metrics()});
    coordinator.NoteSlurm(allocator.Status());
    do {
      allocator.Step();
      coordinator.NoteSlurm(allocator.Status());
    } while (Pause(kStep, stop));
  });
}

}  // namespace swellgrid
