// What the coordinator knows of its submissions, kept so that a restart loses nothing. It may be shared
// between threads. The Note methods return at once, and their changes are on disk after the next Commit.

#ifndef SWELLGRID_COORDINATOR_STORE_STORE_H_
#define SWELLGRID_COORDINATOR_STORE_STORE_H_

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/jobs/job_kinds.h"
#include "coordinator/queue/scheduler.h"
#include "coordinator/store/database.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

// The database with all of the coordinator's tables. An empty path keeps it in memory.
absl::StatusOr<std::unique_ptr<Database>> OpenCoordinatorDatabase(const std::string& path);

// Seconds since 1970.
int64_t UnixTime();

// These numbers are stored.
enum class JobState {
  kOpen = 0,
  // It has a result, which is not yet published.
  kAccepted = 1,
  kDone = 2,
  kFailed = 3,
};

// Where a job stands in its submission's plan.
struct JobPlace {
  JobId id = 0;
  int project = 0;
  v1::JobKind kind = v1::JOB_KIND_EVENT;
  // These two are as in PlannedJob.
  int index = 0;
  int frames = 0;

  Attempt AttemptNumber(int number) const { return {index, number, kind}; }
};

struct StoredJob {
  JobPlace place;
  Ticket ticket;
  JobState state = JobState::kOpen;
};

struct StoredProject {
  // The plan without its frames and events.
  v1::ProjectPlan head;
  bool ended = false;
};

struct StoredSubmission {
  v1::SubmissionRecord record;
  std::vector<StoredProject> projects;
  std::vector<StoredJob> jobs;
};

// A job that is done or has failed.
struct EndedJob {
  JobPlace place;
  v1::JobEnd end;
};

struct UploadedJob {
  JobPlace place;
  v1::Inputs inputs;
};

v1::ProjectPlan HeadOf(const v1::ProjectPlan& project);
absl::StatusOr<v1::JobResult> ResultOf(v1::JobEnd end);
// `mouse3.swell: event "SD 2": <cause>`.
std::string FailureMessage(const v1::ProjectPlan& project, JobPlace job, std::string_view cause);

class Store {
 public:
  // `path` is the database's, or empty.
  static absl::StatusOr<std::unique_ptr<Store>> Open(Database& database, const std::string& path);

  // The jobs that a project's plan has, with new ids. They are not stored yet.
  std::vector<StoredJob> NewJobs(const std::string& user, int project, const v1::ProjectPlan& plan);
  // Stores a submission, in place of any with its id. `inputs` is empty, or has one for each job.
  absl::Status Put(const StoredSubmission& submission, const v1::Plan& plan,
                   const google::protobuf::RepeatedPtrField<v1::Inputs>& inputs);
  // Replaces a project's plan with that of its next stage, and adds that stage's jobs: both or neither.
  absl::Status PutNextStage(const v1::SubmissionRecord& record, int project, const v1::ProjectPlan& plan,
                            const std::vector<StoredJob>& jobs);
  // Opens an ended submission's projects and failed jobs again.
  absl::Status Reopen(const v1::SubmissionRecord& record);
  // It does nothing unless the submission has ended and still has this record.
  absl::Status MarkFetched(v1::SubmissionRecord record);
  // It does nothing if the submission was retried meanwhile.
  absl::Status Forget(const std::string& id);

  void NoteRecord(const v1::SubmissionRecord& record);
  void NoteTicket(const Ticket& ticket);
  void NoteEnd(JobId job, JobState state, const v1::JobEnd& end);
  void NotePublished(JobId job);
  // Counts a result in the state folder against its user's quota.
  void NoteHeld(const std::string& id, const v1::JobResult& result);
  // Unless `keep_jobs`, the outcome takes the place of the project's plan and jobs.
  void NoteOutcome(const std::string& id, int project, const v1::ProjectOutcome& outcome, bool keep_jobs);
  absl::Status Commit() { return database_.Commit(); }

  absl::StatusOr<std::optional<v1::SubmissionRecord>> Find(const std::string& id);
  // The newest first; everyone's if `user` is empty.
  absl::StatusOr<std::vector<v1::SubmissionRecord>> List(const std::string& user, const std::string& after,
                                                         int count);
  // The ids of those that have not ended, the oldest first.
  absl::StatusOr<std::vector<std::string>> ListOpen();
  // Those that ended before that time, and hold no results or had them fetched before it.
  absl::StatusOr<std::vector<std::string>> ListExpired(int64_t unix_time);
  absl::StatusOr<StoredSubmission> Load(const std::string& id);

  // The plans used last are kept in memory.
  absl::StatusOr<std::shared_ptr<const v1::ProjectPlan>> PlanOf(const v1::SubmissionRecord& record,
                                                                int project);
  // As it ended, or as it stands.
  absl::StatusOr<v1::ProjectOutcome> OutcomeOf(const v1::SubmissionRecord& record, int project);
  // In the order in which they were added.
  absl::StatusOr<std::vector<EndedJob>> EndedJobs(const std::string& id, int project);
  absl::StatusOr<EndedJob> EndOf(const std::string& id, JobId job);
  // kNotFound unless the job came with an upload.
  absl::StatusOr<v1::Inputs> InputsOf(JobId job);
  // Those of all the project's jobs that did.
  absl::StatusOr<std::vector<UploadedJob>> UploadedJobs(const std::string& id, int project);

 private:
  struct CachedPlan {
    std::string key;
    size_t stored_bytes = 0;
    std::shared_ptr<const v1::ProjectPlan> plan;
  };

  explicit Store(Database& database) : database_(database) {}

  // With `plans_mutex_` held.
  void DropCachedPlan(const std::string& key);
  Database& reader() { return reader_ ? *reader_ : database_; }

  Database& database_;
  // A second connection, so that `status` does not wait behind commits. Null for a database in memory.
  std::unique_ptr<Database> reader_;
  std::atomic<JobId> last_job_ = 0;

  std::mutex plans_mutex_;
  // The one used last is first.
  std::list<CachedPlan> plans_;
  std::map<std::string, std::list<CachedPlan>::iterator> plan_index_;
  size_t plan_bytes_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_STORE_STORE_H_
