// The open submissions and the workers. It runs the scheduler against the real clock, and sees to it that no
// worker hears of a decision before that is on disk. It may be shared between threads.

#ifndef SWELLGRID_COORDINATOR_QUEUE_DISPATCHER_H_
#define SWELLGRID_COORDINATOR_QUEUE_DISPATCHER_H_

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_map>

#include "coordinator/access/gate.h"
#include "coordinator/queue/demand.h"
#include "coordinator/queue/open_submission.h"

namespace swellgrid {

// A job that waits or runs.
struct OpenJob {
  std::shared_ptr<OpenSubmission> submission;
  JobPlace place;
  // When it began to wait, or to run.
  Instant since;
  int frames_done = 0;
  // While they are being sent to its worker.
  std::shared_ptr<const v1::Inputs> inputs;
};

class Dispatcher {
 public:
  Dispatcher(Store& store, UserFiles& user_files, const CoordinatorMetrics& metrics, SchedulerRules rules);
  ~Dispatcher() { Stop(); }

  // Ends the calls that are being held, and leaves unfinished work for the next start.
  void Stop();

  // Takes on a submission that is in the store.
  void Open(const StoredSubmission& stored, Destinations destinations);
  // After a restart, so that nobody takes the exports for those of a dead process.
  void KeepClaimsSoon();
  // Null once it has ended.
  std::shared_ptr<OpenSubmission> Find(const std::string& id);
  absl::Status Cancel(const std::string& id);
  int OpenJobsOf(const std::string& user);
  // Adds to the status of an open submission why its jobs wait.
  void Explain(v1::SubmissionStatus& status);
  // By id, and explained: those of these submissions that are open. It waits for the workers' calls only
  // once.
  std::map<std::string, v1::SubmissionStatus> StatusesOf(const std::vector<v1::SubmissionRecord>& records);

  absl::StatusOr<v1::SyncResponse> Sync(const Caller& caller, v1::SyncRequest request);
  // The job, if this is its current attempt and the caller's worker has it.
  std::optional<OpenJob> HeldBy(const Caller& caller, const std::string& worker_id,
                                const v1::AttemptKey& key);
  void NoteInputs(JobId job, std::shared_ptr<const v1::Inputs> inputs);
  v1::ListWorkersResponse ListWorkers(const std::string& after, int count);
  Census TakeCensus();
  Demand TakeDemand();

 private:
  struct Worker {
    v1::WorkerStatus status;
    v1::GpuMemory gpu_memory;
    // Wakes its held Sync.
    std::condition_variable news;
  };
  struct Entry {
    std::shared_ptr<OpenSubmission> submission;
    // How many of its jobs that wait or run need each amount of memory.
    std::map<uint64_t, int> jobs_by_memory;
    std::vector<JobId> jobs;
  };
  struct News {
    std::vector<std::pair<OpenJob, AttemptId>> assigned;
    v1::SyncResponse response;
  };

  absl::StatusOr<News> Exchange(const Caller& caller, v1::SyncRequest& request);
  std::shared_ptr<Worker> NoteWorker(const WorkerReport& report, const v1::SyncRequest& request);
  // Adds the jobs of a project's next stage, which are in the store.
  void AddStage(const std::string& id, int project, const std::vector<StoredJob>& jobs);
  void Enqueue(Entry& entry, const StoredJob& job, Instant now);
  // `request` is the one whose report caused the changes, if any did.
  void ApplyChanges(v1::SyncRequest* request = nullptr);
  void NoteStart(const Ticket& ticket);
  void NoteRequeue(const Ticket& ticket, JobChange::Cause cause);
  void NoteFinish(const Ticket& ticket, v1::JobEnd end);
  // For a job that the scheduler has forgotten.
  OpenJob TakeJob(const Ticket& ticket, bool was_running);
  void FailAttempt(const std::string& worker, AttemptId attempt, const absl::Status& cause);
  void Explain(const Entry& entry, v1::SubmissionStatus& status) const;
  void WakeWorkers();
  void Tick();
  void KeepClaims();

  Store& store_;
  const CoordinatorMetrics& metrics_;
  const SchedulerRules rules_;
  std::stop_source shutdown_;
  BackgroundTasks publishing_;
  BackgroundTasks assembly_;
  const OpenSubmission::Dependencies dependencies_;

  std::mutex mutex_;
  Scheduler scheduler_;
  std::map<std::string, Entry> submissions_;
  std::unordered_map<JobId, OpenJob> jobs_;
  // How many of the jobs that wait began to at each instant.
  std::map<Instant, int> waiting_since_;
  std::map<std::string, std::shared_ptr<Worker>> workers_;
  // What has happened since it was last taken.
  Demand demand_;
  // Of the timer's last commit.
  absl::Status store_health_;

  // Apart, so that a disk that hangs does not stop leases from expiring.
  std::jthread lease_timer_;
  std::jthread claim_timer_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_DISPATCHER_H_
