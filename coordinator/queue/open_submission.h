// A submission that has not ended. It publishes its jobs' results. When the last job of a project's stage has
// ended, it begins the next stage, or assembles the project. It stores each step. It may be shared between
// threads.

#ifndef SWELLGRID_COORDINATOR_QUEUE_OPEN_SUBMISSION_H_
#define SWELLGRID_COORDINATOR_QUEUE_OPEN_SUBMISSION_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <vector>

#include "coordinator/metrics.h"
#include "coordinator/queue/background_tasks.h"
#include "coordinator/queue/destination.h"
#include "coordinator/store/store.h"

namespace swellgrid {

// One for each project. Those of projects that have ended are null.
using Destinations = std::vector<std::unique_ptr<Destination>>;

class OpenSubmission : public std::enable_shared_from_this<OpenSubmission> {
 public:
  // What all submissions share.
  struct Dependencies {
    Store& store;
    UserFiles& user_files;
    const CoordinatorMetrics& metrics;
    BackgroundTasks& publishing;
    BackgroundTasks& assembly;
    // Work that this stops is left for the next start.
    std::stop_token shutdown;
    // Has the jobs of a project's next stage counted, and queues them.
    std::function<void(const std::string& id, int project, const std::vector<StoredJob>& jobs)> add_stage;
    // Called once its end is on disk, and before anyone else can learn of it.
    std::function<void(const std::string& id)> ended;
  };

  OpenSubmission(const Dependencies& dependencies, const StoredSubmission& stored, Destinations destinations);

  // Takes up what is due: results that are not published, and projects with no job left.
  void Resume(const StoredSubmission& stored);

  // As it was when opened.
  const v1::SubmissionRecord& record() const { return opened_; }
  // With the counts as they are now, after waiting at most `hold` for the end.
  v1::SubmissionStatus Status(std::chrono::milliseconds hold = {});
  int open_jobs();
  // Those that the attempts of this submission may read and write.
  FileSystem& files() const { return *files_; }
  Destination& destination(int project) const { return *destinations_[project]; }

  absl::StatusOr<v1::Assignment> Stage(JobPlace job, int attempt);
  void Discard(JobPlace job, int attempt);
  void NoteRunning(int more_jobs, int more_frames_done);
  // Each job is ended or abandoned once. Neither call waits for a disk.
  void End(JobPlace job, int attempt, v1::JobEnd end);
  void Abandon(JobPlace job);

  // Counts the jobs of a project's next stage. False if they are not to run, since it was cancelled.
  bool CountStage(int project, const std::vector<StoredJob>& jobs);

  // From now on no stage begins and no project is assembled. The caller abandons the jobs.
  void Cancel();
  void KeepClaims();

 private:
  void Publish(JobPlace job, int attempt, const absl::StatusOr<v1::JobResult>& result);
  void Fail(JobPlace job, int attempt, const absl::Status& cause);
  void NoteFailure(const std::string& reason);
  void CountEnd(JobPlace job, JobState state);
  // These two are called with the mutex held.
  void CountJob(const StoredJob& job);
  void EndStageSoon(int project);
  void EndStage(int project);
  // Gives the project's outcome, or nothing if it has gone on to its next stage.
  absl::StatusOr<std::optional<v1::ProjectOutcome>> ConcludeStage(int project);
  absl::Status BeginNextStage(int project, const v1::ProjectPlan& plan);
  void EndProject(int project, v1::ProjectOutcome outcome);
  absl::StatusOr<v1::Outcome> AssembleCohort();
  void EndSubmission();
  // These two wait out a full disk. False if the coordinator shuts down first.
  bool WriteInsisting(const std::function<absl::Status()>& write);
  bool Commit();

  const Dependencies& dependencies_;
  const v1::SubmissionRecord opened_;
  const Destinations destinations_;
  const std::shared_ptr<FileSystem> files_;
  std::stop_source stop_assembly_;

  std::mutex mutex_;
  std::condition_variable_any ended_changed_;
  v1::SubmissionRecord record_;
  // By project.
  std::vector<int> open_jobs_;
  int open_projects_ = 0;
  // The projects that are open and have not reached v1::STAGE_EXPORT.
  std::set<int> finding_;
  bool ended_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_OPEN_SUBMISSION_H_
