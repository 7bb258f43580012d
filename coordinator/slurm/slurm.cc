#include "coordinator/slurm/slurm.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "coordinator/slurm/batch_job.h"
#include "core/base/process/program.h"

namespace swellgrid {
namespace {

// By JOB STATE CODES in squeue's manual. Any other counts as running, so a state that a later Slurm adds can
// neither revoke a token nor double an allocation.
SlurmJob::Phase PhaseOf(const std::string& state) {
  using enum SlurmJob::Phase;
  static const std::set<std::string> kBefore = {"PENDING",      "CONFIGURING",   "REQUEUED",    "REQUEUE_FED",
                                                "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"};
  static const std::set<std::string> kAfter = {"BOOT_FAIL",     "CANCELLED", "COMPLETED",
                                               "DEADLINE",      "FAILED",    "NODE_FAIL",
                                               "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  if (kBefore.contains(state)) return kPending;
  if (kAfter.contains(state)) return kEnded;
  return state == "SUSPENDED" || state == "STOPPED" ? kSuspended : kRunning;
}

// A site's defaults for sbatch are kept, such as SBATCH_ACCOUNT. What would hide jobs from squeue or scancel
// does not, nor what a job around the coordinator was given, which a worker would take for its own.
bool PassesOn(std::string_view variable) {
  const auto starts = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::any_of(any, [&](std::string_view start) { return variable.starts_with(start); });
  };
  return starts({"SLURM_CONF=", "SLURM_CONF_SERVER=", "SLURM_JWT=", "SLURM_CLUSTERS="}) ||
         !starts({"SLURM_", "SQUEUE_", "SCANCEL_",
                  "CUDA_VISIBLE_DEVICES=", "SWELLGRID_ACCESS=", "SBATCH_ARRAY_INX=", "SBATCH_WAIT=",
                  "SBATCH_ERROR=", "SBATCH_INPUT=", "SBATCH_SIGNAL=", "SBATCH_REQUEUE="});
}

bool IsId(const std::string& text) { return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit); }

class SlurmCommands : public Slurm {
 public:
  SlurmCommands(SlurmOptions options, std::stop_token stop)
      : options_(std::move(options)), cluster_(ClusterOf(options_.sbatch_options)), stop_(std::move(stop)) {
    for (char** variable = environ; *variable != nullptr; ++variable) {
      if (PassesOn(*variable)) environment_.emplace_back(*variable);
    }
  }

  // By account and not by id: squeue fails for an id that Slurm has forgotten, as it does when Slurm is down.
  absl::StatusOr<std::vector<SlurmJob>> List() override {
    SG_ASSIGN_OR_RETURN(const std::string listed,
                        OnCluster({"squeue", "--noheader", "--all", "--states=all",
                                   fmt::format("--user={}", getuid()), "--format=%i|%T|%j|%r"}));
    std::vector<SlurmJob> jobs;
    for (const absl::string_view line : absl::StrSplit(listed, '\n')) {
      const Words fields = absl::StrSplit(line, absl::MaxSplits('|', 3));
      const auto allocation = fields.size() == 4 && IsId(fields[0]) ? AllocationOf(fields[2]) : std::nullopt;
      // In a federation, a sibling that another cluster has started in its place.
      if (!allocation || fields[1] == "REVOKED") continue;
      jobs.push_back(
          {*allocation, fields[0], PhaseOf(fields[1]), fields[1], fields[3] == "None" ? "" : fields[3]});
    }
    return jobs;
  }

  absl::StatusOr<std::string> Submit(const std::string& allocation) override {
    SG_ASSIGN_OR_RETURN(const std::string said, RunProgram({SbatchCommand(options_, allocation), environment_,
                                                            BatchScript(options_, allocation)},
                                                           stop_));
    // `id` or `id;cluster`, among whatever a site's wrapper prints. The job is found by its name in any case.
    for (const absl::string_view line : absl::StrSplit(said, '\n')) {
      if (std::string id(line.substr(0, line.find(';'))); IsId(id)) return id;
    }
    return "?";
  }

  absl::Status Cancel(const std::string& id) override {
    return OnCluster({"scancel", "--quiet", id}).status();
  }

  absl::Status CancelIfPending(const std::string& id) override {
    const absl::Status cancelled = OnCluster({"scancel", "--quiet", "--state=PENDING", id}).status();
    // With --state, it fails in silence for a job that has ended.
    return absl::IsUnknown(cancelled) ? absl::OkStatus() : cancelled;
  }

 private:
  absl::StatusOr<std::string> OnCluster(Words words) const {
    if (!cluster_.empty()) words.insert(words.begin() + 1, "--clusters=" + cluster_);
    return RunProgram({std::move(words), environment_}, stop_);
  }

  const SlurmOptions options_;
  const std::string cluster_;
  const std::stop_token stop_;
  Words environment_;
};

}  // namespace

std::unique_ptr<Slurm> MakeSlurmCommands(SlurmOptions options, std::stop_token stop) {
  return std::make_unique<SlurmCommands>(std::move(options), std::move(stop));
}

}  // namespace swellgrid
