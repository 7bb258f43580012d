#include "worker/engine/job_runners.h"

#include "core/outputs/job_kind_table.h"
#include "core/stack/find_stack.h"
#include "worker/engine/finding_jobs.h"
#include "worker/export/event_job.h"

namespace swellgrid {
namespace {

absl::StatusOr<v1::JobResult> RunEvent(const RunningJob& running) {
  const v1::Job& job = running.job;
  SG_ASSIGN_OR_RETURN(const auto project, running.projects.Of(job, running.files));
  return running.gate.Run(running.worth_gpu, running.files, job.staging_path(), running.budget,
                          [&](Backend& backend, const JobBudget& budget) {
                            return RunEventJob(job, *project, running.files, backend, budget,
                                               running.control);
                          });
}

absl::StatusOr<v1::JobResult> RunHash(const RunningJob& running) {
  const v1::FrameTable& table = running.job.frames();
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> hashes,
                      HashSources(running.files, table, [&] { return running.control.Step(); }));
  v1::JobResult result;
  result.mutable_sha256()->Assign(hashes.begin(), hashes.end());
  result.set_backend(CpuBackend().name());
  for (const v1::SourceFile& file : table.files()) result.set_bytes_read(result.bytes_read() + file.size());
  return result;
}

struct JobRunner {
  v1::JobKind kind;
  absl::StatusOr<v1::JobResult> (&run)(const RunningJob& running);
};

constexpr JobRunner kJobRunners[] = {
    {v1::JOB_KIND_EVENT, RunEvent},
    {v1::JOB_KIND_HASH, RunHash},
    {v1::JOB_KIND_SCAN, RunScan},
    {v1::JOB_KIND_FIND, RunFind},
};
static_assert(HasRowForEachJobKind(kJobRunners), "each JobKind needs its row here, in the enum's order");

}  // namespace

absl::StatusOr<v1::JobResult> RunJobOfAnyKind(const RunningJob& running) {
  if (!v1::JobKind_IsValid(running.job.kind())) return BadInput("this release has no such kind of job");
  return kJobRunners[running.job.kind()].run(running);
}

}  // namespace swellgrid
