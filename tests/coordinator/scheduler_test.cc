#include "coordinator/queue/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace swellgrid {
namespace {

using std::chrono::seconds;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using State = AttemptReport::State;
using Kind = JobChange::Kind;

class SchedulerTest : public testing::Test {
 protected:
  void Add(JobId id, int64_t pixels = 1, const std::string& user = "ada", uint64_t memory = 1) {
    scheduler_.Add({.id = id, .user = user, .pixels = pixels, .memory_bytes = memory}, now_);
  }

  // The jobs that the worker is sent.
  std::vector<JobId> Sync(const std::string& worker, int slots, std::vector<AttemptReport> held = {},
                          uint64_t memory = 100) {
    const WorkerReport report{worker, ++sequence_, memory, slots, std::move(held)};
    scheduler_.Hear(report, now_);
    std::vector<JobId> jobs;
    for (const AttemptId attempt : scheduler_.Assign(report, now_)) jobs.push_back(attempt.job);
    return jobs;
  }

  void Pass(seconds time) { scheduler_.Expire(now_ += time); }

  std::vector<JobId> Changed(Kind kind) {
    std::vector<JobId> jobs;
    for (const JobChange& change : scheduler_.TakeChanges()) {
      if (change.kind == kind) jobs.push_back(change.ticket.id);
    }
    return jobs;
  }

  Scheduler scheduler_{{.lease = seconds(30), .progress_deadline = seconds(100), .crash_limit = 3}};
  Instant now_;
  int64_t sequence_ = 0;
};

TEST_F(SchedulerTest, TheLongestJobGoesFirst) {
  Add(1, 10);
  Add(2, 30);
  Add(3, 20);
  Sync("w", 3);
  EXPECT_THAT(Changed(Kind::kStarted), ElementsAre(2, 3, 1));
}

TEST_F(SchedulerTest, UsersTakeTurnsHoweverManyJobsTheyHave) {
  for (JobId id = 1; id <= 10; ++id) Add(id, 1000, "ada");
  Add(11, 1, "bo");
  Add(12, 1, "bo");
  Sync("w", 4);
  EXPECT_THAT(Changed(Kind::kStarted), ElementsAre(1, 11, 2, 12));
}

TEST_F(SchedulerTest, AJobGoesOnlyWhereItFitsAndHoldsUpNoOther) {
  Add(1, 1000, "ada", 500);
  Add(2, 1, "ada", 50);
  EXPECT_THAT(Sync("small", 2), ElementsAre(2));
  EXPECT_EQ(scheduler_.LargestMemoryBytes(), 100);
  EXPECT_THAT(Sync("large", 2, {}, 500), ElementsAre(1));
}

TEST_F(SchedulerTest, NoWorkerTakesInAdvanceWhatAnotherCouldStart) {
  Sync("a", 8);
  Sync("b", 8);
  Add(1);
  Add(2);
  EXPECT_THAT(Sync("a", 8), ElementsAre(1));
  EXPECT_THAT(Sync("b", 8), ElementsAre(2));
}

TEST_F(SchedulerTest, ALostAssignmentIsSentAgainAsTheSameAttempt) {
  Add(1);
  Sync("w", 1);
  EXPECT_THAT(Sync("w", 1), ElementsAre(1));
  EXPECT_TRUE(scheduler_.Holds("w", {1, 1}));
  EXPECT_THAT(Sync("w", 1, {{{1, 1}}}), IsEmpty());
}

TEST_F(SchedulerTest, AResultAfterTheLeaseIsRejected) {
  Add(1);
  Sync("frozen", 1);
  Pass(seconds(31));
  EXPECT_THAT(Sync("other", 1), ElementsAre(1));
  Sync("frozen", 1, {{{1, 1}, State::kFinished}});
  EXPECT_THAT(Changed(Kind::kFinished), IsEmpty());
  Sync("other", 1, {{{1, 2}, State::kFinished}});
  EXPECT_THAT(Changed(Kind::kFinished), ElementsAre(1));
}

TEST_F(SchedulerTest, NeighboursAreRetriedAloneAndOnlyTheKillerIsGivenUp) {
  Add(1, 3);
  Add(2, 2);
  Add(3, 1);
  EXPECT_THAT(Sync("w0", 3), UnorderedElementsAre(1, 2, 3));
  Pass(seconds(31));
  for (const char* worker : {"w1", "w2", "w3"}) {
    EXPECT_THAT(Changed(Kind::kGivenUp), IsEmpty());
    EXPECT_THAT(Sync(worker, 3), ElementsAre(1));
    Pass(seconds(31));
  }
  EXPECT_THAT(Changed(Kind::kGivenUp), ElementsAre(1));
  EXPECT_THAT(Sync("w4", 3), ElementsAre(2));
  EXPECT_THAT(Sync("w4", 3, {{{2, 2}, State::kFinished}}), ElementsAre(3));
}

TEST_F(SchedulerTest, HandingBackNeverCounts) {
  Add(1);
  for (int attempt = 1; attempt <= 10; ++attempt) {
    EXPECT_THAT(Sync("w", 1), ElementsAre(1));
    Sync("w", 0, {{{1, attempt}, State::kHandedBack}});
  }
  EXPECT_THAT(Changed(Kind::kGivenUp), IsEmpty());
}

TEST_F(SchedulerTest, AStuckJobMissesItsDeadlineButOneThatWaitsBehindAMovingOneDoesNot) {
  Add(1);
  Add(2);
  Add(3);
  Sync("w", 3);
  for (int step = 1; step <= 7; ++step) {
    Sync("w", 0,
         {{{1, 1}, State::kRunning, step}, {{2, 1}, State::kRunning, 0}, {{3, 1}, State::kRunning, 1}});
    Pass(seconds(20));
  }
  EXPECT_THAT(Changed(Kind::kRequeued), ElementsAre(3));
}

TEST_F(SchedulerTest, AfterARestartAWorkerCarriesOn) {
  scheduler_.Add({.id = 1, .user = "ada", .attempts = 2, .worker = "w"}, now_);
  Pass(seconds(29));
  EXPECT_THAT(Sync("other", 1), IsEmpty());
  Sync("w", 1, {{{1, 2}, State::kFinished}});
  EXPECT_THAT(Changed(Kind::kFinished), ElementsAre(1));
}

}  // namespace
}  // namespace swellgrid
