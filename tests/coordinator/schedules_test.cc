// The scheduler among workers that crash and freeze, over a network that loses, repeats and delays messages,
// with restarts from what it had asked to be stored. The rules are checked against a ledger that this file
// keeps.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <random>

#include "coordinator/queue/scheduler.h"

namespace swellgrid {
namespace {

using std::chrono::seconds;
using State = AttemptReport::State;
using Kind = JobChange::Kind;

constexpr SchedulerRules kRules{.lease = seconds(10), .progress_deadline = seconds(1000), .crash_limit = 3};
constexpr int kJobs = 8;
constexpr int kTroubledSteps = 150;
// It kills every worker that works on it.
constexpr JobId kKiller = 1;

struct Reply {
  std::string worker;
  int64_t sequence = 0;
  std::vector<AttemptId> assigned;
  std::vector<AttemptId> released;
};

class Simulation {
 public:
  explicit Simulation(unsigned seed) : random_(seed), with_killer_(seed % 4 == 0) {
    for (JobId id = 1; id <= kJobs; ++id) {
      stored_[id] = {
          .id = id, .user = id % 3 == 0 ? "ada" : "bo", .pixels = Draw(100), .memory_bytes = 1U + Draw(2)};
    }
    Restart();
    for (size_t i = 0; i < workers_.size(); ++i) Replace(i);
  }

  void Run() {
    for (int step = 0; step < kTroubledSteps; ++step) Trouble();
    // Whatever happened, a calm network must now bring every job to its end.
    while (!requests_.empty()) Deliver(Take(requests_));
    for (int round = 0; round < 300 && !stored_.empty(); ++round) {
      for (size_t i = 0; i < workers_.size(); ++i) {
        Receive(Answer(NextReport(workers_[i])));
        Work(i);
      }
      Pass(seconds(1));
    }
    ASSERT_TRUE(stored_.empty());
    ASSERT_EQ(ends_.size(), kJobs);
    ASSERT_EQ(scheduler_->waiting(), 0);
    if (with_killer_) {
      ASSERT_NE(ends_.at(kKiller), Kind::kFinished);
    }
  }

  int Count(Kind kind) const {
    return std::ranges::count_if(ends_, [&](const auto& end) { return end.second == kind; });
  }

 private:
  int Draw(int below) { return static_cast<int>(random_() % below); }

  template <typename Message>
  Message Take(std::vector<Message>& in_flight) {
    std::swap(in_flight[Draw(in_flight.size())], in_flight.back());
    Message taken = std::move(in_flight.back());
    in_flight.pop_back();
    return taken;
  }

  void Trouble() {
    const size_t i = Draw(workers_.size());
    const int what = Draw(100);
    if (what < 24) {
      requests_.push_back(NextReport(workers_[i]));
    } else if (what < 48 && !requests_.empty()) {
      Deliver(Take(requests_));
    } else if (what < 70 && !replies_.empty()) {
      Receive(Take(replies_));
    } else if (what < 80) {
      Work(i);
    } else if (what < 83 && !requests_.empty()) {
      Take(requests_);
    } else if (what < 86 && !replies_.empty()) {
      Take(replies_);
    } else if (what < 89 && !requests_.empty()) {
      requests_.push_back(WorkerReport(requests_[Draw(requests_.size())]));
    } else if (what < 96) {
      Pass(seconds(Draw(6)));
    } else if (what == 96) {
      Replace(i);
    } else if (what == 97) {
      for (AttemptReport& attempt : workers_[i].attempts) attempt.state = State::kHandedBack;
    } else if (what == 98) {
      Restart();
    } else if (const JobId job = 1 + Draw(kJobs); scheduler_->Remove(job)) {
      End(job, Kind::kRequeued);
    }
  }

  void Replace(size_t i) {
    workers_[i] = {
        .worker = std::to_string(++workers_started_), .memory_bytes = i == 0 ? 1U : 2U, .slots = 1 + Draw(3)};
    memory_[workers_[i].worker] = workers_[i].memory_bytes;
  }

  void Restart() {
    scheduler_.emplace(kRules);
    for (const auto& [id, ticket] : stored_) scheduler_->Add(ticket, now_);
  }

  static WorkerReport NextReport(WorkerReport& worker) {
    ++worker.sequence;
    return worker;
  }

  void Work(size_t i) {
    for (AttemptReport& attempt : workers_[i].attempts) {
      if (attempt.state != State::kRunning) continue;
      if (with_killer_ && attempt.id.job == kKiller) return Replace(i);
      attempt.state = State::kFinished;
      really_finished_.insert(attempt.id);
      return;
    }
  }

  void Deliver(const WorkerReport& report) { replies_.push_back(Answer(report)); }

  Reply Answer(const WorkerReport& report) {
    if (!scheduler_->Hear(report, now_)) return {};
    Reply reply{report.worker, report.sequence, scheduler_->Assign(report, now_)};
    for (const AttemptReport& attempt : report.attempts) {
      if (!scheduler_->Holds(report.worker, attempt.id)) reply.released.push_back(attempt.id);
    }
    Store();
    return reply;
  }

  // As gRPC has it, a worker reads only the answer to its latest call.
  void Receive(const Reply& reply) {
    for (WorkerReport& worker : workers_) {
      if (worker.worker != reply.worker || worker.sequence != reply.sequence) continue;
      ++worker.sequence;
      std::erase_if(worker.attempts,
                    [&](const AttemptReport& held) { return std::ranges::count(reply.released, held.id); });
      for (const AttemptId id : reply.assigned) {
        EXPECT_TRUE(begun_.insert(id).second) << "an attempt was begun twice";
        worker.attempts.push_back({id});
      }
    }
  }

  void Pass(seconds time) {
    scheduler_->Expire(now_ += time);
    Store();
  }

  void Store() {
    for (const auto& [kind, cause, ticket] : scheduler_->TakeChanges()) {
      ASSERT_TRUE(stored_.contains(ticket.id)) << "a job changed after its end";
      const Ticket before = std::exchange(stored_[ticket.id], ticket);
      EXPECT_EQ(before.worker.empty(), kind == Kind::kStarted);
      EXPECT_EQ(ticket.attempts, before.attempts + (kind == Kind::kStarted));
      if (kind == Kind::kStarted) CheckPlacement(ticket);
      if (cause == JobChange::Cause::kHandedBack) {
        EXPECT_EQ(ticket.crashes, before.crashes);
      }
      if (kind == Kind::kFinished) {
        EXPECT_TRUE(really_finished_.contains({ticket.id, ticket.attempts}));
      }
      EXPECT_EQ(ticket.crashes >= kRules.crash_limit, kind == Kind::kGivenUp);
      if (kind == Kind::kFinished || kind == Kind::kGivenUp) End(ticket.id, kind);
    }
  }

  void CheckPlacement(const Ticket& started) {
    EXPECT_LE(started.memory_bytes, memory_.at(started.worker));
    for (const auto& [id, other] : stored_) {
      const bool neighbour = id != started.id && other.worker == started.worker;
      EXPECT_FALSE(neighbour && (other.suspect || started.suspect)) << "a suspect was not alone";
    }
  }

  // kRequeued stands for a cancellation.
  void End(JobId job, Kind kind) {
    EXPECT_TRUE(ends_.emplace(job, kind).second) << "a job ended twice";
    stored_.erase(job);
  }

  std::mt19937 random_;
  const bool with_killer_;
  Instant now_;
  std::optional<Scheduler> scheduler_;
  std::vector<WorkerReport> workers_{3};
  int workers_started_ = 0;
  std::vector<WorkerReport> requests_;
  std::vector<Reply> replies_;

  std::map<std::string, uint64_t> memory_;
  std::map<JobId, Ticket> stored_;
  std::map<JobId, Kind> ends_;
  std::set<AttemptId> begun_;
  std::set<AttemptId> really_finished_;
};

TEST(Schedules, EveryJobEndsExactlyOnceInTenThousand) {
  int finished = 0;
  int given_up = 0;
  for (unsigned seed = 1; seed <= 10'000; ++seed) {
    Simulation simulation(seed);
    simulation.Run();
    ASSERT_FALSE(HasFailure()) << "with the seed " << seed;
    finished += simulation.Count(Kind::kFinished);
    given_up += simulation.Count(Kind::kGivenUp);
  }
  // The schedules reach both ends, and mostly the good one.
  EXPECT_GT(finished, 60'000);
  EXPECT_GT(given_up, 1'000);
}

}  // namespace
}  // namespace swellgrid
