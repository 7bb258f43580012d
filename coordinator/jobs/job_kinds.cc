#include "coordinator/jobs/job_kinds.h"

#include <algorithm>
#include <limits>
#include <span>

#include "coordinator/assembly/source_hashes.h"
#include "coordinator/jobs/result_folder.h"
#include "coordinator/recordings/found_project.h"
#include "core/ledger/plan.h"
#include "core/ledger/publisher.h"
#include "core/outputs/job_cost.h"
#include "core/outputs/job_kind_table.h"
#include "core/stack/stack.h"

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
  // A recording's waves go before other recordings' scans, while its frames are still in the workers' memory
  // or scratch folders.
  constexpr int64_t kAboveAnyScan = int64_t{1} << 60;
  for (PlannedJob& job : jobs) job.pixels += project.has_recording() ? kAboveAnyScan : 0;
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

// ---- Scanning

// They are of about equal length, and follow from the recording alone.
int ScanJobCount(const v1::FrameTable& table) {
  constexpr int64_t kPixelsPerJob = int64_t{1} << 28;
  constexpr int64_t kFramesPerJob = 1000;
  const int64_t frames_for_pixels = kPixelsPerJob / table.height() / table.width();
  if (table.video()) {
    // Each part starts ffmpeg, and decodes from the key frame before it; if it cannot seek, from the start.
    const int parts = table.frame_count() / std::max(frames_for_pixels, kFramesPerJob);
    const int second = parts > 1 ? table.frame_count() / parts : table.frames_size();
    return second < table.frames_size() && table.frames(second).offset() != 0 ? parts : 1;
  }
  const int64_t frames_per_job = std::clamp<int64_t>(frames_for_pixels, 1, kFramesPerJob);
  const int64_t jobs = (table.frame_count() + frames_per_job - 1) / frames_per_job;
  // Of three jobs, one of two workers would have to do two.
  return jobs == 1 ? 1 : std::min<int64_t>(jobs + jobs % 2, table.frame_count());
}

FrameRange FramesOfScanJob(const v1::FrameTable& table, int index) {
  const auto start = [&](int64_t job) { return FrameIndex(job * table.frame_count() / ScanJobCount(table)); };
  return {start(index), start(index + 1) - 1};
}

std::vector<PlannedJob> ListScanJobs(const v1::ProjectPlan& project) {
  std::vector<PlannedJob> jobs(ScanJobCount(project.frames()));
  for (int index = 0; index < std::ssize(jobs); ++index)
    jobs[index] = ReadingFrames(project, index, FramesOfScanJob(project.frames(), index).size());
  return jobs;
}

v1::Job JobOnRecording(const v1::ProjectPlan& project) {
  v1::Job job;
  *job.mutable_settings() = project.request().settings();
  *job.mutable_recording() = project.recording().facts();
  return job;
}

v1::Job MakeScanJob(const v1::ProjectPlan& project, int index) {
  v1::Job job = JobOnRecording(project);
  *job.mutable_frames() = SliceOf(project.frames(), FramesOfScanJob(project.frames(), index));
  return job;
}

std::string DescribeScanJob(const v1::ProjectPlan& project, int index) {
  const FrameRange frames = FramesOfScanJob(project.frames(), index);
  return fmt::format("scanning frames {}-{}", frames.first.value(), frames.last.value());
}

// ---- Finding

// It goes before all scans, since the recording's events wait for it alone.
std::vector<PlannedJob> ListFindJobs(const v1::ProjectPlan& /*project*/) {
  return {{.pixels = std::numeric_limits<int64_t>::max()}};
}

v1::Job MakeFindJob(const v1::ProjectPlan& project, int /*index*/) {
  v1::Job job = JobOnRecording(project);
  *job.mutable_earlier_results() = project.earlier_results();
  *job.mutable_frames() = project.frames();
  // It needs only the frames' names.
  job.mutable_frames()->clear_files();
  return job;
}

std::string DescribeFindJob(const v1::ProjectPlan& /*project*/, int /*index*/) { return "finding its waves"; }

// ---- The table

constexpr JobKindRow kJobKindRows[] = {
    {v1::JOB_KIND_EVENT, v1::STAGE_EXPORT, FailureScope::kEvent, ListEventJobs, EventJobOf, DescribeEventJob,
     Publish},
    {v1::JOB_KIND_HASH, v1::STAGE_EXPORT, FailureScope::kNothing, ListHashJobs, MakeHashJob, DescribeHashJob,
     PublishHashes},
    {v1::JOB_KIND_SCAN, v1::STAGE_SCAN, FailureScope::kProject, ListScanJobs, MakeScanJob, DescribeScanJob,
     KeepForNextStage},
    {v1::JOB_KIND_FIND, v1::STAGE_FIND, FailureScope::kProject, ListFindJobs, MakeFindJob, DescribeFindJob,
     PublishFoundProject},
};
static_assert(HasRowForEachJobKind(kJobKindRows), "each JobKind needs its row here, in the enum's order");

}  // namespace

const JobKindRow& RowOf(v1::JobKind kind) { return kJobKindRows[kind]; }

std::vector<PlannedJob> PlannedJobsOf(const v1::ProjectPlan& project) {
  std::vector<PlannedJob> jobs;
  for (const JobKindRow& row : kJobKindRows) {
    if (row.stage != project.stage() || !project.error().empty()) continue;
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
