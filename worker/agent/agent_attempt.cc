#include "worker/agent/agent_attempt.h"

#include <future>

#include "core/outputs/job_cost.h"
#include "core/service/confined_file_system.h"

namespace swellgrid {
namespace {

// It cannot make the staging folder itself. So once the coordinator has swept that away, a job that was
// frozen past its lease and wakes up leaves nothing behind.
class FencedFileSystem : public ConfinedFileSystem {
 public:
  explicit FencedFileSystem(const v1::Assignment& assignment)
      : ConfinedFileSystem(assignment.roots()), staging_(assignment.job().staging_path()) {}

  absl::Status MakeFolder(const Path& path) override {
    if (PathBelow(staging_, path).value_or("").empty()) {
      return absl::FailedPreconditionError(fmt::format("{}: the staging folder is gone", staging_.string()));
    }
    return ConfinedFileSystem::MakeFolder(path);
  }

 private:
  const Path staging_;
};

bool SharesDisk(FileSystem& files, const v1::Assignment& assignment) {
  const absl::StatusOr<InputFile> marker = files.Open(assignment.marker_path());
  if (!marker.ok() || marker->info().size != assignment.marker().size()) return false;
  // The inputs may be on another mount than the export.
  const v1::Job& job = assignment.job();
  return marker->ReadAll().value_or("") == assignment.marker() &&
         (job.project_path().empty() || files.Stat(job.project_path()).ok()) &&
         (job.frames().files().empty() || files.Stat(job.frames().files(0).path()).ok());
}

absl::StatusOr<v1::JobResult> RunOn(Engine& engine, v1::Job job, FileSystem& files, JobControl& control) {
  const auto end = std::make_shared<std::promise<absl::StatusOr<v1::JobResult>>>();
  auto future = end->get_future();
  engine.Start(std::move(job), files, control,
               [end](absl::StatusOr<v1::JobResult> result) { end->set_value(std::move(result)); });
  return future.get();
}

}  // namespace

absl::StatusOr<v1::JobResult> RunAttempt(v1::Assignment assignment, Engine& engine, Transfers* transfers,
                                         JobControl& control, const std::stop_token& stop) {
  if (const uint64_t needed = LeastMemoryBytes(assignment.job().frames()); needed > engine.memory_bytes()) {
    return BadInput("it needs {} MiB of memory, and may use {} MiB (--memory)", (needed >> 20) + 1,
                    engine.memory_bytes() >> 20);
  }
  const std::stop_callback cancel(stop, [&] { control.cancelled = true; });
  if (transfers == nullptr)
    return RunOn(engine, std::move(*assignment.mutable_job()), LocalFileSystem(), control);
  if (FencedFileSystem files(assignment); SharesDisk(files, assignment)) {
    return RunOn(engine, std::move(*assignment.mutable_job()), files, control);
  }
  return transfers->Run(assignment, control, stop, [&](v1::Job job, FileSystem& files) {
    return RunOn(engine, std::move(job), files, control);
  });
}

}  // namespace swellgrid
