// What is typed for Slurm, what is sent to its commands, and how their answers are read. Scripts stand in for
// the commands; tests/deploy has the real ones.

#include "coordinator/slurm/slurm.h"

#include <cstdlib>

#include "coordinator/slurm/allocation_tokens.h"
#include "coordinator/slurm/batch_job.h"
#include "coordinator/store/store.h"
#include "core/base/process/program.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using Phase = SlurmJob::Phase;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(SlurmOptions, AreSplitAsAShellWouldWithNothingExpanded) {
  EXPECT_THAT(Must(SplitWords(R"( -C "a100|v100"  --comment='Ada'\''s lab' a\ b $HOME `id` "" )")),
              ElementsAre("-C", "a100|v100", "--comment=Ada's lab", "a b", "$HOME", "`id`", ""));
  EXPECT_THAT(Must(SplitWords("#SBATCH -p gpu # fast\r\n#SBATCH \\\n \u2013mem\u00A0\u201C8G\u201D")),
              ElementsAre("-p", "gpu", "--mem", "8G"));
  EXPECT_THAT(ErrorOf(SplitWords("--comment 'x")), HasSubstr("quote"));
  EXPECT_THAT(ErrorOf(SplitWords("--comment 'x\nid'")), HasSubstr("control character"));
}

TEST(SlurmOptions, ThoseThatWouldLoseAJobAreRefusedInEverySpelling) {
  const auto error = [](const char* text) { return ErrorOf(CheckSbatchOptions(Must(SplitWords(text)))); };
  EXPECT_EQ(error("-pgpu --gres gpu:1 --exclusive --wait-all-nodes=1 -A lab --tmp 1G --no-requeue"),
            "(no error)");
  for (const char* text :
       {"--time 5", "--time=5", "-t5", "--job=x", "-J x", "--out x", "--array=1-4", "-W"}) {
    EXPECT_THAT(error(text), HasSubstr("leave out")) << text;
  }
  for (const char* text : {"gpu", "-p gpu other.sh", "--partition=gpu other.sh", "--exclusive --"}) {
    EXPECT_THAT(error(text), HasSubstr("neither an option")) << text;
  }
  EXPECT_THAT(error("-M a,b"), HasSubstr("one cluster"));
  for (const char* text : {"-M x", "-Mx", "--clusters x", "--cluster=x --cluster-constraint y"}) {
    EXPECT_EQ(ClusterOf(Must(SplitWords(text))), "x") << text;
  }
}

// The order is that of sbatch's own table of variables.
TEST(SlurmOptions, TheClusterIsTheOneThatSbatchWouldChoose) {
  setenv("SBATCH_CLUSTERS", "third", 1);
  EXPECT_EQ(ClusterOf({}), "third");
  setenv("SLURM_CLUSTERS", "second", 1);
  EXPECT_EQ(ClusterOf({}), "second");
  EXPECT_EQ(ClusterOf({"-M", "first"}), "first");
  unsetenv("SBATCH_CLUSTERS");
  unsetenv("SLURM_CLUSTERS");
}

TEST(SlurmAddress, LoopbackIsRefused) {
  for (const char* host : {"127.0.0.1", "127.0.1.1", "::1"}) {
    EXPECT_THAT(ErrorOf(CheckReachable(host, "head")), HasSubstr("--listen")) << host;
  }
  for (const char* host : {"127.0.0.2", "::1", "LocalHost", "localhost.localdomain", "0.0.0.0"}) {
    EXPECT_THAT(ErrorOf(CheckReachable("0.0.0.0", host)), HasSubstr("--advertise")) << host;
  }
  EXPECT_TRUE(CheckReachable("0.0.0.0", "head").ok());
}

void PutScript(const Path& path, const std::string& lines) {
  PutFile(path, "#!/bin/sh\n" + lines + "\n");
  fs::permissions(path, fs::perms::owner_all);
}

TEST(BatchScript, HandsTheWorkerItsWordsUnchanged) {
  const Scratch scratch;
  const SlurmOptions options{.time_limit = std::chrono::minutes(90),
                             .folder = "/it's $(a) `b`",
                             .worker_options = {"--scratch", "*; c"},
                             .program = scratch / "swell grid"};
  PutScript(options.program, R"(printf '%s|' "$@")");
  EXPECT_EQ(
      Must(RunProgram({{"/bin/sh"}, {}, BatchScript(options, "slurm:a-b")}, {})),
      "worker|--access|/it's $(a) `b`/swellgrid-a-b.json|--idle-exit|60s|--time-limit|90m|--scratch|*; c|");
}

TEST(Program, OneThatHangsIsKilledAndItsWordsAreKept) {
  EXPECT_THAT(ErrorOf(RunProgram({.words = {"/bin/sh", "-c", "exec /bin/sleep 600"},
                                  .time_limit = std::chrono::milliseconds(50)},
                                 {})),
              HasSubstr("did not end"));
  EXPECT_EQ(ErrorOf(RunProgram({{"/bin/sh", "-c", "echo one >&2; echo >&2; echo two >&2; exit 1"}}, {})),
            "one; two");
  EXPECT_THAT(ErrorOf(RunProgram({{"/bin/sh", "-c", "exit 7"}}, {})), HasSubstr("status 7"));
}

// Its PATH has nothing but the test's own scripts.
class SlurmCommands : public testing::Test {
 protected:
  SlurmCommands() { Set("PATH", bin_.path()); }
  ~SlurmCommands() override {
    for (const auto& [name, value] : before_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void Set(const std::string& name, const std::string& value) {
    const char* before = std::getenv(name.c_str());
    before_.emplace(name, before == nullptr ? std::nullopt : std::optional<std::string>(before));
    setenv(name.c_str(), value.c_str(), 1);
  }

  // It notes its arguments, variables and input in `<name>.got`.
  void Pretend(const std::string& name, const std::string& answer) {
    PutFile(bin_ / (name + ".says"), answer);
    PutScript(bin_ / name,
              R"({ printf '<%s>' "$@"; /usr/bin/env; /bin/cat; } >"$0.got"; /bin/cat "$0.says")");
  }
  std::string Got(const std::string& name) const { return ContentsOf(bin_ / (name + ".got")); }

  const Scratch bin_;
  std::map<std::string, std::optional<std::string>> before_;
};

TEST_F(SlurmCommands, EveryStateHasItsPhaseAndOtherLinesAreSkipped) {
  const std::map<Phase, Words> states = {
      {Phase::kPending,
       {"PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD",
        "SPECIAL_EXIT"}},
      {Phase::kRunning,
       {"RUNNING", "COMPLETING", "RESIZING", "SIGNALING", "STAGE_OUT", "NEW_IN_A_LATER_SLURM"}},
      {Phase::kSuspended, {"SUSPENDED", "STOPPED"}},
      {Phase::kEnded,
       {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
        "PREEMPTED", "TIMEOUT"}}};
  std::string listed =
      "CLUSTER: "
      "north\n7_[1-4]|PENDING|swellgrid-array|None\n8|RUNNING|a|b|None\n9|REVOKED|swellgrid-a-b|None\n";
  std::vector<SlurmJob> expected;
  for (const auto& [phase, names] : states) {
    for (const std::string& state : names) {
      listed += fmt::format("9|{}|swellgrid-a-b|ReqNodeNotAvail, n|1\n", state);
      expected.push_back({"slurm:a-b", "9", phase, state, "ReqNodeNotAvail, n|1"});
    }
  }
  Pretend("squeue", listed);
  EXPECT_EQ(Must(MakeSlurmCommands({}, {})->List()), expected);
}

TEST_F(SlurmCommands, AllGoToTheSameClusterWithNoVariableThatMisleadsThem) {
  for (const char* name :
       {"SQUEUE_PARTITION", "SCANCEL_STATE", "SBATCH_WAIT", "SLURM_MEM_PER_NODE", "CUDA_VISIBLE_DEVICES"}) {
    Set(name, "misleading");
  }
  Set("SLURM_CONF", "/lab.conf");
  Set("SBATCH_ACCOUNT", "lab");
  Pretend("sbatch", "Your project has 12 hours left\n4711;north\n");
  Pretend("squeue", "");
  Pretend("scancel", "");
  const auto slurm = MakeSlurmCommands({.folder = "/100%j", .sbatch_options = {"-M", "north"}}, {});
  EXPECT_EQ(Must(slurm->Submit("slurm:a-b")), "4711");
  EXPECT_THAT(Must(slurm->List()), IsEmpty());
  Must(slurm->CancelIfPending("4711"));
  EXPECT_THAT(Got("sbatch"), AllOf(HasSubstr("<--output=/100%%j/swellgrid-a-b.log><-M><north>"),
                                   HasSubstr("SBATCH_ACCOUNT=lab"), HasSubstr("#!/bin/sh")));
  EXPECT_THAT(Got("squeue"), HasSubstr("<--clusters=north>"));
  EXPECT_THAT(Got("scancel"), AllOf(HasSubstr("<--clusters=north>"), HasSubstr("<--state=PENDING><4711>")));
  for (const char* name : {"sbatch", "squeue", "scancel"}) {
    EXPECT_THAT(Got(name), AllOf(HasSubstr("SLURM_CONF=/lab.conf"), Not(HasSubstr("misleading"))));
  }
}

class PassesOnDisk : public testing::Test {
 protected:
  const Scratch shared_;
  const SlurmOptions options_{.folder = shared_ / "slurm"};
  const std::unique_ptr<Database> database_ = Must(OpenCoordinatorDatabase(""));
  const std::unique_ptr<Tokens> tokens_ = Must(Tokens::Open(*database_));
  const std::unique_ptr<AllocationTokens> allocation_tokens_ =
      MakeAllocationTokens(options_, "/state", {"head:7370"}, *tokens_);
};

TEST_F(PassesOnDisk, EachIsAWorkersTokenInAPrivateFileUntilItIsRevoked) {
  const std::string name = Must(allocation_tokens_->Issue());
  const Path file = AccessFileOf(options_, name);
  const std::string token = Must(ReadAccessFile(file)).token;
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0600));
  EXPECT_EQ(tokens_->Identify(token)->role(), v1::ROLE_WORKER);
  EXPECT_TRUE(allocation_tokens_->IsOurs(name));
  EXPECT_FALSE(MakeAllocationTokens(options_, "/another", {}, *tokens_)->IsOurs(name));
  Must(allocation_tokens_->Revoke(name));
  EXPECT_FALSE(tokens_->Identify(token));
  EXPECT_TRUE(fs::is_empty(options_.folder));
}

TEST_F(PassesOnDisk, NoTokenThatAnAdministratorMadeIsTakenForOne) {
  v1::Identity identity;
  identity.set_role(v1::ROLE_WORKER);
  identity.set_name("slurm:mine");
  EXPECT_FALSE(tokens_->Add(identity).ok());
  identity.set_name("slurm-mine");
  const std::string mine = Must(tokens_->Add(identity));
  const std::string name = Must(allocation_tokens_->Issue());
  EXPECT_THAT(allocation_tokens_->Issued(), ElementsAre(name));
  Must(RevokeAllocationTokens(*tokens_));
  EXPECT_THAT(allocation_tokens_->Issued(), IsEmpty());
  EXPECT_TRUE(tokens_->Identify(mine));
}

TEST_F(PassesOnDisk, OnlyOldLogsOfOurEndedJobsExpire) {
  const Words names = {Must(allocation_tokens_->Issue()), Must(allocation_tokens_->Issue()),
                       Must(allocation_tokens_->Issue()), "slurm:theirs-1"};
  for (const std::string& name : names) {
    PutFile(LogOf(options_, name), std::string(9000, 'x') + "\nlast\n");
    if (name != names[1])
      fs::last_write_time(LogOf(options_, name), fs::file_time_type::clock::now() - std::chrono::days(2));
  }
  EXPECT_EQ(allocation_tokens_->LastWords(names[0]), "last");
  Must(allocation_tokens_->Revoke(names[0]));
  Must(allocation_tokens_->Revoke(names[1]));
  Must(ExpireLogs(options_, "/state", std::chrono::days(1)));
  for (const std::string& name : names)
    EXPECT_EQ(fs::exists(LogOf(options_, name)), name != names[0]) << name;
}

}  // namespace
}  // namespace swellgrid
