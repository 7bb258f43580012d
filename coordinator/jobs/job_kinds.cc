#include "coordinator/jobs/job_kinds.h"

#include <span>

#include "coordinator/assembly/source_hashes.h"
#include "core/ledger/plan.h"
#include "core/ledger/publisher.h"
#include "core/outputs/job_cost.h"
#include "core/outputs/job_kind_table.h"

namespace swellgrid {
namespace {

PlannedJob ReadingFrames(const v1::ProjectPlan& project, int index, int frames) {
  return {.index = index,
          .frames = frames,
          .pixels = int64_t{frames} * project.frames().height() * project.frames().width()};
}

// ---- Events

std::vector<PlannedJob> ListEventJobs(const v1::ProjectPlan& project) {
  std::vector<PlannedJob> jobs;
  for (int index = 0; index < project.events_size(); ++index) {
    const v1::EventPlan& event = project.events(index);
    if (event.has_job()) jobs.push_back(ReadingFrames(project, index, event.job_frames()));
  }
  return jobs;
}

std::string DescribeEventJob(const v1::ProjectPlan& project, int index) {
  return fmt::format("event \"{}\"", project.events(index).outcome().label());
}

// ---- Hashing

// The unhashed files in runs of about a GiB, one for each job.
std::vector<std::span<const int>> FilesOfHashJobs(const v1::ProjectPlan& project) {
  constexpr uint64_t kBytesPerJob = uint64_t{1} << 30;
  const std::span files(project.unhashed_files().data(), project.unhashed_files_size());
  std::vector<std::span<const int>> runs;
  for (size_t first = 0, end = 0; first < files.size(); first = end) {
    for (uint64_t bytes = 0; end < files.size() && bytes < kBytesPerJob; ++end)
      bytes += project.frames().files(files[end]).size();
    runs.push_back(files.subspan(first, end - first));
  }
  return runs;
}

std::vector<PlannedJob> ListHashJobs(const v1::ProjectPlan& project) {
  std::vector<PlannedJob> jobs;
  for (const std::span<const int> files : FilesOfHashJobs(project)) {
    PlannedJob job{.index = static_cast<int>(jobs.size())};
    for (const int file : files) job.pixels += project.frames().files(file).size();
    jobs.push_back(job);
  }
  return jobs;
}

v1::Job MakeHashJob(const v1::ProjectPlan& project, int index) {
  v1::Job job;
  if (project.stack_embedded()) job.set_project_path(project.project().path());
  *job.mutable_frames() = OnlyFiles(project.frames(), FilesOfHashJobs(project)[index]);
  return job;
}

std::string DescribeHashJob(const v1::ProjectPlan& /*project*/, int /*index*/) {
  return "hashing the source files";
}

absl::Status PublishHashes(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                           Attempt attempt, const v1::JobResult& result) {
  return KeepSourceHashes(files, project, claim, FilesOfHashJobs(project)[attempt.index], result);
}

// ---- The table

constexpr JobKindRow kJobKindRows[] = {
    {v1::JOB_KIND_EVENT, FailureScope::kEvent, ListEventJobs, EventJobOf, DescribeEventJob, Publish},
    {v1::JOB_KIND_HASH, FailureScope::kNothing, ListHashJobs, MakeHashJob, DescribeHashJob, PublishHashes},
};
static_assert(HasRowForEachJobKind(kJobKindRows), "each JobKind needs its row here, in the enum's order");

}  // namespace

const JobKindRow& RowOf(v1::JobKind kind) { return kJobKindRows[kind]; }

std::vector<PlannedJob> PlannedJobsOf(const v1::ProjectPlan& project) {
  std::vector<PlannedJob> jobs;
  for (const JobKindRow& row : kJobKindRows) {
    for (PlannedJob job : row.list(project)) {
      job.kind = row.kind;
      job.memory_bytes = LeastMemoryBytes(project.frames());
      jobs.push_back(job);
    }
  }
  return jobs;
}

v1::Job JobOf(const v1::ProjectPlan& project, const v1::Claim& claim, Attempt attempt) {
  v1::Job job = RowOf(attempt.kind).make(project, attempt.index);
  job.set_kind(attempt.kind);
  job.set_staging_path(StagingPath(project, claim, attempt).string());
  job.set_flush(claim.flush());
  return job;
}

}  // namespace swellgrid
