// The allocator against a pretend Slurm and a clock that the test turns.

#include "coordinator/slurm/allocator.h"

#include <set>

#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using Phase = SlurmJob::Phase;
using SlurmState = v1::SlurmStatus;
using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr uint64_t kGib = 1 << 30;

class Allocating : public testing::Test, public Slurm, public AllocationTokens {
 protected:
  Allocating() { Restart(); }

  void Restart() {
    allocator_.emplace(
        SlurmOptions{.time_limit = minutes(60), .max_workers = 3},
        Allocator::World{[this] { return now_; }, [this] { return TakeDemand(); }, *this, *this, metrics_});
  }

  void Pass(Instant::duration time) {
    for (const Instant end = now_ + time; now_ < end; now_ += milliseconds(250)) allocator_->Step();
  }

  // In whole seconds from now.
  int SecondsUntilSubmit() {
    const Instant began = now_;
    for (const int before = submits_; submits_ == before && now_ < began + minutes(60);)
      Pass(milliseconds(250));
    return std::chrono::floor<seconds>(now_ - began).count();
  }

  void Become(size_t job, Phase phase, const std::string& state) {
    jobs_.at(job).phase = phase;
    jobs_.at(job).state = state;
    jobs_.at(job).reason = "";
  }
  void Call(size_t job, WorkerNews news = {}) {
    if (news.memory_bytes == 0) news.memory_bytes = kGib;
    demand_.workers[jobs_.at(job).allocation] = news;
  }
  void StartFirstWorker(WorkerNews news = {}) {
    SecondsUntilSubmit();
    Become(0, Phase::kRunning, "RUNNING");
    Call(0, news);
  }

  SlurmState Status() const { return allocator_->Status(); }
  std::string Message() const { return Status().message(); }
  bool Counted(const std::string& line) const {
    return metrics_.set.Text().find(line + "\n") != std::string::npos;
  }

  absl::StatusOr<std::vector<SlurmJob>> List() override {
    ++lists_;
    SG_RETURN_IF_ERROR(list_error_);
    std::vector<SlurmJob> listed = jobs_;
    if (after_list_) std::exchange(after_list_, nullptr)();
    return listed;
  }
  absl::StatusOr<std::string> Submit(const std::string& allocation) override {
    EXPECT_TRUE(allocation_tokens_.contains(allocation));
    ++submits_;
    if (submit_error_.ok() || gets_through_) {
      jobs_.push_back(
          {allocation, std::to_string(100 + jobs_.size()), Phase::kPending, "PENDING", "Resources"});
    }
    SG_RETURN_IF_ERROR(submit_error_);
    return jobs_.back().id;
  }
  absl::Status Cancel(const std::string& id) override {
    Become(std::stoi(id) - 100, Phase::kEnded, "CANCELLED");
    return absl::OkStatus();
  }
  absl::Status CancelIfPending(const std::string& id) override {
    return jobs_.at(std::stoi(id) - 100).phase == Phase::kPending ? Cancel(id) : absl::OkStatus();
  }

  std::vector<std::string> Issued() override {
    return {allocation_tokens_.begin(), allocation_tokens_.end()};
  }
  absl::StatusOr<std::string> Issue() override {
    return *allocation_tokens_.insert(fmt::format("slurm:ours-{}", ++issued_)).first;
  }
  absl::Status Revoke(const std::string& allocation) override {
    if (revoke_error_.ok()) allocation_tokens_.erase(allocation);
    return revoke_error_;
  }
  bool IsOurs(const std::string& allocation) const override { return allocation.starts_with("slurm:ours-"); }
  std::string LastWords(const std::string& /*allocation*/) override { return log_; }

  Demand TakeDemand() {
    return std::exchange(
        demand_, {.jobs_waiting = demand_.jobs_waiting, .least_memory_bytes = demand_.least_memory_bytes});
  }

  Instant now_ = Instant() + minutes(1);
  Demand demand_{.jobs_waiting = 50};
  std::vector<SlurmJob> jobs_;
  std::set<std::string> allocation_tokens_;
  std::string log_;
  absl::Status list_error_, submit_error_, revoke_error_;
  // Though sbatch fails.
  bool gets_through_ = false;
  std::function<void()> after_list_;
  int lists_ = 0, submits_ = 0, issued_ = 0;
  const CoordinatorMetrics metrics_;
  std::optional<Allocator> allocator_;
};

TEST_F(Allocating, SlurmIsLeftAloneWhileOtherWorkersTakeTheJobs) {
  Pass(milliseconds(500));
  demand_.jobs_waiting = 0;
  Pass(minutes(10));
  EXPECT_EQ(lists_ + submits_, 0);
  EXPECT_EQ(Status().state(), SlurmState::STATE_IDLE);
}

TEST_F(Allocating, OneIsOnItsWayAtATimeUpToTheLimit) {
  for (size_t job = 0; job < 3; ++job) {
    Pass(minutes(1));
    ASSERT_EQ(jobs_.size(), job + 1);
    EXPECT_EQ(Message(), fmt::format("job {} is pending (Resources)", 100 + job));
    Become(job, Phase::kRunning, "RUNNING");
    Pass(minutes(1));
    ASSERT_EQ(jobs_.size(), job + 1);
    Call(job);
  }
  Pass(minutes(10));
  EXPECT_EQ(submits_, 3);
  EXPECT_EQ(Status().running(), 3);
  EXPECT_THAT(Message(), HasSubstr("--slurm-max-workers"));
}

TEST_F(Allocating, ALongWaitAsksSlurmTwiceAMinute) {
  Pass(minutes(60));
  EXPECT_NEAR(lists_, 120, 10);
}

TEST_F(Allocating, APendingOneIsCancelledWhenNoJobWaits) {
  StartFirstWorker();
  Pass(minutes(5));
  demand_.jobs_waiting = 0;
  Pass(seconds(3));
  EXPECT_EQ(jobs_.at(0).state, "RUNNING");
  EXPECT_EQ(jobs_.at(1).state, "CANCELLED");
  EXPECT_THAT(allocation_tokens_, ElementsAre(jobs_[0].allocation));
  EXPECT_EQ(Status().failures(), 0);
  EXPECT_TRUE(Counted(R"(ended_total{outcome="cancelled"} 1)"));
}

TEST_F(Allocating, OneThatStartsAsItIsCancelledKeepsItsToken) {
  Pass(minutes(1));
  demand_.jobs_waiting = 0;
  after_list_ = [&] { Become(0, Phase::kRunning, "RUNNING"); };
  Pass(minutes(1));
  EXPECT_EQ(jobs_.at(0).state, "RUNNING");
  EXPECT_EQ(allocation_tokens_.size(), 1);
  Become(0, Phase::kEnded, "FAILED");
  Pass(minutes(1));
  EXPECT_EQ(Status().failures(), 1);
}

TEST_F(Allocating, ATokenLastsWhileSlurmIsEndingTheJobAndNoLonger) {
  StartFirstWorker();
  demand_.jobs_waiting = 0;
  Become(0, Phase::kRunning, "COMPLETING");
  Pass(minutes(1));
  EXPECT_EQ(allocation_tokens_.size(), 1);
  Call(0, {.left = true});
  Become(0, Phase::kEnded, "CANCELLED");
  Pass(seconds(2));
  EXPECT_THAT(allocation_tokens_, IsEmpty());
  EXPECT_EQ(Status().failures(), 0);
  EXPECT_TRUE(Counted(R"(ended_total{outcome="completed"} 1)"));
}

TEST_F(Allocating, ATokenThatCannotBeRevokedIsTriedAgain) {
  Pass(minutes(1));
  revoke_error_ = absl::ResourceExhaustedError("the disk is full");
  demand_.jobs_waiting = 0;
  Pass(minutes(1));
  EXPECT_EQ(allocation_tokens_.size(), 1);
  revoke_error_ = absl::OkStatus();
  Pass(minutes(1));
  EXPECT_THAT(allocation_tokens_, IsEmpty());
}

TEST_F(Allocating, ARejectedSbatchBacksOffThenPausesAndSaysWhy) {
  submit_error_ = absl::UnknownError("sbatch: error: invalid partition specified: gpus");
  for (const int wait : {1, 2, 4, 8}) EXPECT_EQ(SecondsUntilSubmit(), wait);
  EXPECT_EQ(Status().state(), SlurmState::STATE_BACKING_OFF);
  EXPECT_EQ(SecondsUntilSubmit(), 16);
  EXPECT_EQ(Status().state(), SlurmState::STATE_PAUSED);
  EXPECT_THAT(Message(),
              AllOf(HasSubstr("paused for 10 min"), HasSubstr("invalid partition specified: gpus")));
  EXPECT_THAT(allocation_tokens_, IsEmpty());
  EXPECT_TRUE(Counted(R"(errors_total{command="sbatch"} 5)"));
  EXPECT_EQ(SecondsUntilSubmit(), 600);
  EXPECT_EQ(SecondsUntilSubmit(), 600);
}

TEST_F(Allocating, ASubmissionEndsAPauseForOneTryAndAFinishedJobForGood) {
  submit_error_ = absl::UnknownError("no");
  Pass(minutes(2));
  demand_.submitted = true;
  Pass(minutes(2));
  EXPECT_EQ(submits_, 6);
  submit_error_ = absl::OkStatus();
  demand_.submitted = true;
  StartFirstWorker({.finished_job = true});
  EXPECT_LE(SecondsUntilSubmit(), 1);
  EXPECT_EQ(Status().failures(), 0);
}

TEST_F(Allocating, WorkersThatDieAtOncePauseItWithTheirLastWords) {
  log_ = "libfoo.so: cannot open shared object file";
  for (size_t job = 0; job < 5; ++job) {
    SecondsUntilSubmit();
    Become(job, Phase::kEnded, "FAILED");
  }
  Pass(minutes(5));
  EXPECT_EQ(submits_, 5);
  EXPECT_EQ(Status().state(), SlurmState::STATE_PAUSED);
  EXPECT_THAT(Message(), HasSubstr("job 104 was FAILED before its worker called: libfoo.so"));
  EXPECT_TRUE(Counted(R"(ended_total{outcome="failed"} 5)"));
}

TEST_F(Allocating, OneGoodWorkerDoesNotHideThatTheOthersFail) {
  StartFirstWorker({.finished_job = true});
  submit_error_ = absl::UnknownError("no");
  for (int second = 0; second < 100; ++second) {
    Call(0, {.finished_job = true});
    Pass(seconds(1));
  }
  EXPECT_EQ(Status().state(), SlurmState::STATE_PAUSED);
}

TEST_F(Allocating, TheLogOfAWorkerThatHadJobsIsNotShown) {
  log_ = "job 7 failed: /data/bob/secret.swell";
  StartFirstWorker({.took_job = true});
  Become(0, Phase::kEnded, "OUT_OF_MEMORY");
  Pass(seconds(2));
  EXPECT_THAT(Message(), AllOf(HasSubstr("OUT_OF_MEMORY"), Not(HasSubstr("bob"))));
}

TEST_F(Allocating, AJobWhoseWorkerNeverCallsIsCancelled) {
  SecondsUntilSubmit();
  Become(0, Phase::kRunning, "RUNNING");
  EXPECT_NEAR(SecondsUntilSubmit(), 315, 20);
  EXPECT_EQ(jobs_.at(0).state, "CANCELLED");
  EXPECT_THAT(Message(), HasSubstr("did not call, and left nothing in its log"));
}

TEST_F(Allocating, AWorkerTooSmallForTheJobsGetsNoSiblings) {
  demand_.least_memory_bytes = 2 * kGib;
  StartFirstWorker();
  Pass(minutes(1));
  EXPECT_EQ(submits_, 1);
  Call(0, {.left = true});
  Become(0, Phase::kEnded, "COMPLETED");
  Pass(seconds(2));
  EXPECT_THAT(Message(), AllOf(HasSubstr("1024 MiB"), HasSubstr("--mem")));
}

TEST_F(Allocating, AWorkerThatFinishesNothingInItsTimeIsAFailure) {
  StartFirstWorker({.took_job = true});
  Pass(minutes(59));
  Call(0, {.left = true});
  Become(0, Phase::kEnded, "COMPLETED");
  Pass(seconds(2));
  EXPECT_THAT(Message(), HasSubstr("longer --slurm-time"));
}

TEST_F(Allocating, AControllerThatIsDownChangesNothing) {
  StartFirstWorker();
  list_error_ = absl::UnknownError("Unable to contact slurm controller");
  Pass(minutes(20));
  EXPECT_EQ(submits_, 1);
  EXPECT_EQ(allocation_tokens_.size(), 1);
  EXPECT_LT(lists_, 50);
  EXPECT_EQ(Status().state(), SlurmState::STATE_UNREACHABLE);
  EXPECT_THAT(Message(), HasSubstr("Unable to contact"));
  list_error_ = absl::OkStatus();
  EXPECT_LE(SecondsUntilSubmit(), 30);
  EXPECT_EQ(Status().failures(), 0);
}

TEST_F(Allocating, ARestartDoublesNothing) {
  StartFirstWorker();
  Pass(minutes(1));
  Restart();
  Call(0);
  Pass(minutes(20));
  EXPECT_EQ(submits_, 2);
  EXPECT_EQ(Status().running(), 1);
  EXPECT_EQ(Status().pending(), 1);
}

TEST_F(Allocating, NorDoesACrashBeforeSbatchHasAnswered) {
  Must(Submit(Must(Issue())));
  Restart();
  Pass(minutes(20));
  EXPECT_EQ(submits_, 1);
  EXPECT_EQ(Message(), "job 100 is pending (Resources)");
}

TEST_F(Allocating, APassWhoseJobIsNotListedAfterARestartIsRevokedWithoutBlame) {
  const std::string unused = Must(Issue());
  Restart();
  SecondsUntilSubmit();
  EXPECT_FALSE(allocation_tokens_.contains(unused));
  EXPECT_EQ(Status().failures(), 0);
}

TEST_F(Allocating, AJobThatAFailedSbatchLeftIsCancelledAndAnotherCoordinatorsIsNot) {
  jobs_.push_back({"slurm:theirs-1", "100", Phase::kPending, "PENDING"});
  submit_error_ = absl::UnknownError("Socket timed out on send/recv operation");
  gets_through_ = true;
  SecondsUntilSubmit();
  submit_error_ = absl::OkStatus();
  Pass(minutes(5));
  EXPECT_THAT(jobs_, ElementsAre(Field(&SlurmJob::state, "PENDING"), Field(&SlurmJob::state, "CANCELLED"),
                                 Field(&SlurmJob::state, "PENDING")));
}

}  // namespace
}  // namespace swellgrid
