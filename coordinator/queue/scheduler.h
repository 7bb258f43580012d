// Decides which job runs where. It is a state machine: it reads no clock and does no I/O. Its owner feeds it
// what workers say, stores the changes that it announces, and only then lets workers hear of them.
//
// Messages may be lost, repeated or late. A worker's report lists all that it holds, so each one puts right
// whatever went missing before. For one thread at a time.

#ifndef SWELLGRID_COORDINATOR_QUEUE_SCHEDULER_H_
#define SWELLGRID_COORDINATOR_QUEUE_SCHEDULER_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace swellgrid {

using JobId = int64_t;
using Instant = std::chrono::steady_clock::time_point;

// One try at a job. Only a job's latest attempt can finish it.
struct AttemptId {
  JobId job = 0;
  int number = 0;

  auto operator<=>(const AttemptId&) const = default;
};

// All that the scheduler knows of a job.
struct Ticket {
  JobId id = 0;
  std::string user;
  // Longer jobs go first.
  int64_t pixels = 0;
  uint64_t memory_bytes = 0;
  // The number of its latest attempt.
  int attempts = 0;
  // It was on a worker that was lost, so from now on it runs with no other job beside it.
  bool suspect = false;
  // Workers lost, and deadlines missed, that can be blamed on no other job.
  int crashes = 0;
  // The id of the worker that has it; empty while it waits.
  std::string worker;
};

struct AttemptReport {
  enum class State { kRunning, kFinished, kHandedBack };

  AttemptId id;
  State state = State::kRunning;
  // Grows while the job gets anywhere.
  int64_t steps = 0;
};

struct WorkerReport {
  // New for each process.
  std::string worker;
  // Grows with each report.
  int64_t sequence = 0;
  uint64_t memory_bytes = 0;
  // How many jobs it wants to hold; 0 while it drains.
  int slots = 0;
  std::vector<AttemptReport> attempts;
};

struct JobChange {
  enum class Kind {
    kStarted,
    // The worker's result is the job's. The scheduler forgets the job.
    kFinished,
    // The attempt is void and the job waits again.
    kRequeued,
    // The attempt is void and the job has reached the crash limit. The scheduler forgets it.
    kGivenUp,
  };
  enum class Cause { kNone, kHandedBack, kLeaseExpired, kNoProgress };

  Kind kind;
  Cause cause = Cause::kNone;
  // As it stands after the change; a finished job's still names its worker.
  Ticket ticket;
};

struct SchedulerRules {
  std::chrono::steady_clock::duration lease = std::chrono::seconds(30);
  std::chrono::steady_clock::duration progress_deadline = std::chrono::minutes(15);
  int crash_limit = 3;
};

class Scheduler {
 public:
  explicit Scheduler(SchedulerRules rules) : rules_(rules) {}

  // A ticket that names a worker was running before a restart: that worker gets one lease to come back.
  void Add(Ticket ticket, Instant now);
  // Forgets a job, waiting or running, and gives its ticket as it stood.
  std::optional<Ticket> Remove(JobId job);

  // Renews the worker's lease and takes its results. False, with nothing changed, if a later report came
  // first.
  bool Hear(const WorkerReport& report, Instant now);
  // Gives jobs to the worker of a report that was heard, and says which of its attempts the report lacks: the
  // new ones, and those whose message was lost.
  std::vector<AttemptId> Assign(const WorkerReport& report, Instant now);
  // The worker has said goodbye, which hands back all that it holds.
  void Dismiss(const std::string& worker);
  // Acts on expired leases and missed deadlines.
  void Expire(Instant now);

  // Those since the last call, in order.
  std::vector<JobChange> TakeChanges();

  bool Holds(const std::string& worker, AttemptId attempt) const;
  // Whether this is still the latest that was heard from its worker.
  bool IsLatest(const WorkerReport& report) const;
  bool Knows(const std::string& worker) const { return workers_.contains(worker); }
  // The most memory of any worker that takes jobs; nothing if there is no such worker.
  std::optional<uint64_t> LargestMemoryBytes() const;
  // The least that any waiting job needs.
  std::optional<uint64_t> LeastWaitingMemoryBytes() const;
  int JobsOn(const std::string& worker) const { return workers_.at(worker).jobs.size(); }
  size_t waiting() const { return waiting_; }

 private:
  struct Progress {
    int64_t steps = 0;
    Instant at;
  };
  struct Worker {
    int64_t sequence = -1;
    Instant heard;
    // When any of its jobs last got anywhere.
    Instant progressed;
    uint64_t memory_bytes = 0;
    int slots = 0;
    std::map<JobId, Progress> jobs;
  };
  // The longest first, then the oldest.
  using Rank = std::pair<int64_t, JobId>;
  struct Share {
    // By the memory that they need, of which there are few values: one for each frame size.
    std::map<uint64_t, std::set<Rank>> waiting;
    int running = 0;
    int64_t last_turn = 0;
  };

  void Enqueue(const Ticket& ticket);
  void Dequeue(const Ticket& ticket);
  void Place(const Ticket& ticket, Instant now);
  void Displace(const Ticket& ticket);
  void TakeBack(JobId job, JobChange::Cause cause, bool blamed);
  Ticket* NextFor(const Worker& worker);
  bool HasRoom(const Worker& worker) const;

  const SchedulerRules rules_;
  std::unordered_map<JobId, Ticket> tickets_;
  std::map<std::string, Share> shares_;
  std::map<std::string, Worker> workers_;
  std::vector<JobChange> changes_;
  size_t waiting_ = 0;
  int64_t turns_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_SCHEDULER_H_
