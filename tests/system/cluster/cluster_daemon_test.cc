// The daemons' lives: what they refuse at the start, their limits, a new certificate, and an upgrade.

#include <sys/resource.h>

#include "coordinator/access/certificates.h"
#include "coordinator/files/confined_user_files.h"
#include "coordinator/store/store.h"
#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using Status = v1::SubmissionStatus;
using testing::AllOf;
using testing::HasSubstr;

const Arguments kOnLoopback = {"coordinator", "--listen", "127.0.0.1:0", "--metrics-listen", "off"};

bool Logs(const Process& process, const std::string& words) {
  return Eventually([&] { return process.err().find(words) != std::string::npos; });
}

TEST(StateFolder, OnANetworkFileSystemIsRefusedBeforeItIsMade) {
  const Scratch mount;
  const Ended ended = Swellgrid(kOnLoopback + Arguments{"--state", mount / "new/state"},
                                WithFaults({"NFS=" + mount.path().string()}));
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, AllOf(HasSubstr("is on NFS"), HasSubstr("choose a local disk")));
  EXPECT_TRUE(fs::is_empty(mount.path()));
}

TEST(StateFolder, ASubmissionThatItHasNoRoomForLeavesNothing) {
  Cluster cluster;
  const Path home = cluster.home("ada");
  const DemoRecording recording = TinyRecording(home / "season/mouse");
  TinyRecording(home / "season/rat");
  const auto limit_files = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(cluster.coordinator().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  limit_files(fs::file_size(cluster.state() / "queue.sqlite-wal"));
  for (const Path& projects : {recording.project, home / "season"}) {
    const Ended refused = cluster.As("ada", {"submit", projects, "-o", home / "new/export"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("the coordinator's database"));
    EXPECT_FALSE(fs::exists(home / "new"));
  }
  limit_files(RLIM_INFINITY);
  cluster.Submit({recording.project, "-o", home / "new/export"});
}

TEST(StateFolder, AnOverwriteThatItHasNoRoomForLeavesTheReport) {
  Cluster cluster;
  const Path output = cluster.home("ada") / "export";
  const Arguments job = {TinyRecording(cluster.home("ada") / "mouse", 1).project, "-o", output, "--only",
                         "report"};
  ASSERT_EQ(Swellgrid(Arguments{"run"} + job).status, 0);
  const Tree before = VisibleFiles(output);
  const rlimit limit{fs::file_size(cluster.state() / "queue.sqlite-wal"), RLIM_INFINITY};
  ASSERT_EQ(prlimit(cluster.coordinator().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  const Ended refused = cluster.As("ada", Arguments{"submit", "--fps", "2", "--overwrite"} + job);
  EXPECT_THAT(refused.err, HasSubstr("the coordinator's database"));
  EXPECT_TRUE(before.contains("report.html"));
  EXPECT_THAT(Differences(VisibleFiles(output), before), testing::IsEmpty());
}

// released_states/README.md says what each holds.
class ReleasedState : public testing::TestWithParam<std::string> {};

TEST_P(ReleasedState, KeepsItsQueueAndItsAccessFiles) {
  const Scratch old;
  const Path archive = Path(SWELLGRID_RELEASED_STATES) / (GetParam() + ".tar.gz");
  ASSERT_EQ(Swellgrid({"--no-same-owner", "-xzf", archive, "-C", old.path()}, {.program = "/bin/tar"}).status,
            0);
  const Access old_admin = Must(ReadAccessFile(old / "state/admin.json"));
  const Process coordinator(kOnLoopback + Arguments{"--state", old / "state"});
  ASSERT_TRUE(Logs(coordinator, "is serving")) << coordinator.err();

  // Only the port differs.
  const Access admin = Must(ReadAccessFile(old / "state/admin.json"));
  EXPECT_EQ(admin.token, old_admin.token);
  std::string text = ContentsOf(old / "ada.json");
  PutFile(old / "ada.json",
          text.replace(text.find(old_admin.address), old_admin.address.size(), admin.address));
  const auto as_ada = [&](const Arguments& words) {
    return Swellgrid(words + Arguments{"--access", old / "ada.json"});
  };
  const std::string id = ContentsOf(old / "queued").substr(0, 12);
  EXPECT_THAT(as_ada({"status"}).out, AllOf(HasSubstr("cancelled"), HasSubstr(id + "  ada   waiting")));

  const Process worker(
      {"worker", "--access", old / "state/worker.json", "--backend", "cpu", "--scratch", old.path()});
  const Ended watched = as_ada({"watch", id});
  EXPECT_EQ(watched.status, 0) << watched.err;
  EXPECT_THAT(as_ada({"status", id, "--json"}).out, HasSubstr("\"jobs_done\": 1"));
}

INSTANTIATE_TEST_SUITE_P(OfEachRelease, ReleasedState, testing::Values("0.1.0", "0.2.0"));

TEST(StateFolder, KeepsATwentiethOfItsDiskFreeOfUploadsAndResults) {
  const Scratch flags;
  const auto leave_free = [&](int kib) { PutFile(flags / "free", std::to_string(kib)); };
  constexpr int kReserveKib = 50 * 1024;
  leave_free(kReserveKib + 20);
  Cluster cluster({}, WithFaults({"DISK=" + (flags / "free").string()}));
  const Path home = cluster.home("ada");
  const DemoRecording recording = TinyRecording(home / "mouse");
  const Arguments upload = Arguments{"--upload", recording.project, "-o", home / "a"} + kImages;
  const Ended refused = cluster.As("ada", Arguments{"submit"} + upload);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("keeps 50 MiB for its queue"));
  EXPECT_FALSE(fs::exists(cluster.state() / "uploads/ada"));
  const std::string shared = cluster.Submit(Arguments{recording.project, "-o", home / "b"} + kImages);

  leave_free(2 * kReserveKib);
  const std::string uploaded = cluster.Submit(upload);
  leave_free(kReserveKib - 1);
  cluster.AddWorker();
  EXPECT_EQ(cluster.AwaitEnd(shared).jobs_done(), 2);
  EXPECT_EQ(cluster.AwaitEnd(uploaded).jobs_failed(), 2);
  leave_free(2 * kReserveKib);
  EXPECT_EQ(cluster.As("ada", {"retry", uploaded, "--wait"}).status, 0);
}

TEST(Start, ACommandThatComesBeforeTheAdministratorsFileWaitsForIt) {
  const Scratch lab;
  Process early({"token", "add", "ada", "--role", "user", "-o", lab / "ada.json", "--access",
                 lab / "state/admin.json"});
  ASSERT_TRUE(Logs(early, "for a coordinator to write")) << early.err();
  const Process coordinator(kOnLoopback + Arguments{"--state", lab / "state"});
  EXPECT_EQ(early.Wait().status, 0);
  EXPECT_EQ(Swellgrid({"status", "--access", lab / "ada.json"}).status, 0);
}

TEST(Start, CommandsOnItsOwnHostNeedNotReachTheAdvertisedAddress) {
  const Scratch lab;
  // Another coordinator's port, at which ours is not to be found.
  const Cluster other;
  const int port = Must(ParseAddress(Must(ReadAccessFile(other.access("admin"))).address)).port;
  const std::string advertised = fmt::format("127.0.0.1:{}", port);
  const Process coordinator(kOnLoopback + Arguments{"--state", lab / "state", "--advertise", advertised});
  const Ended added = Swellgrid({"token", "add", "ada", "--role", "user", "-o", lab / "ada.json", "--access",
                                 lab / "state/admin.json"});
  ASSERT_EQ(added.status, 0) << added.err;
  EXPECT_EQ(Must(ReadAccessFile(lab / "ada.json")).address, advertised);
  EXPECT_EQ(Swellgrid({"status", "--access", lab / "ada.json"}).status, 3);
}

TEST(Connections, AreAcceptedAgainAfterTooManyOpenFiles) {
  Cluster cluster;
  const pid_t pid = cluster.coordinator().pid();
  rlimit usual{};
  ASSERT_EQ(prlimit(pid, RLIMIT_NOFILE, nullptr, &usual), 0);
  const rlimit few{3, usual.rlim_max};
  ASSERT_EQ(prlimit(pid, RLIMIT_NOFILE, &few, nullptr), 0);
  const Process starved({"status", "--access", cluster.access("ada")});
  ASSERT_TRUE(Logs(cluster.coordinator(), "Too many open files"));
  ASSERT_EQ(prlimit(pid, RLIMIT_NOFILE, &usual, nullptr), 0);
  EXPECT_EQ(cluster.As("ada", {"status"}).status, 0);
  EXPECT_THAT(HttpGet(MetricsPortOf(cluster.coordinator()), "/readyz"), HasSubstr("200 OK"));
}

TEST(Certificate, TheLabsIsServedOnceItIsReplacedWithoutARestart) {
  const Scratch lab;
  const auto now = std::chrono::system_clock::now();
  Must(OwnCertificate(lab.path(), {"127.0.0.1"}, now - std::chrono::days(80)));
  const Path pem = lab / "server.pem";
  // So short a time has it look every second.
  Cluster cluster(
      {"--tls-cert", pem, "--tls-key", pem, "--tls-ca", lab / "authority.pem", "--keep-days", "0.00005"});
  const auto days_left = [&] {
    return std::lround(
        (MetricOf(cluster.coordinator(), "certificate_expiry_timestamp_seconds") - UnixTime()) / 86'400);
  };
  cluster.AddWorker();
  EXPECT_EQ(days_left(), 10);

  Must(OwnCertificate(lab.path(), {"127.0.0.1"}, now));
  EXPECT_TRUE(Eventually([&] { return days_left() == 90; }));
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse");
  EXPECT_EQ(cluster
                .As("ada", Arguments{"submit", "--wait", recording.project, "-o", cluster.home("ada") / "a"} +
                               kImages)
                .status,
            0);

  // From another authority, so that a client can tell which one it is shown.
  fs::remove(lab / "authority.pem");
  Must(OwnCertificate(lab.path(), {"127.0.0.1"}, now - std::chrono::days(1)));
  EXPECT_TRUE(Eventually([&] { return days_left() == 89 && cluster.As("admin", {"status"}).status == 0; }));
  EXPECT_EQ(cluster.As("ada", {"status"}).status, 3);
}

// A fault of `cluster` strikes the process that opens trouble.swell.
void ExpectOnlyThatProjectRefused(const Cluster& cluster, const std::string& cause) {
  const Path home = cluster.home("ada");
  const DemoRecording recording = TinyRecording(home / "mouse");
  fs::copy(recording.project, home / "mouse/trouble.swell");
  const Ended refused = cluster.As("ada", {"submit", home / "mouse/trouble.swell", "-o", home / "a"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr(cause));
  cluster.Submit({recording.project, "-o", home / "a"});
}

TEST(ChildProcess, ThatHangsIsEndedAtItsTimeLimit) {
  ExpectOnlyThatProjectRefused(Cluster({}, WithFaults({"HANG=trouble"})), "took more than 1200 s");
}

TEST(ChildProcess, IsEndedAtItsMemoryLimit) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the limit is not set under the address sanitizer";
#endif
  ExpectOnlyThatProjectRefused(Cluster({"--task-memory", "256M"}, WithFaults({"GREED=trouble"})),
                               "more than 256 MiB of memory (the coordinator's --task-memory)");
}

TEST(Worker, LeavesNearItsTimeLimitWithNoJobLost) {
  const Scratch flags;
  PutFile(flags / "hold", "");
  Cluster cluster;
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse", 40);
  const std::string id =
      cluster.Submit(Arguments{recording.project, "-o", cluster.home("ada") / "a"} + kImages);
  const Ended left =
      cluster.StartWorker(WithFaults({"HOLD=" + (flags / "hold").string()}), {"--time-limit", "4"}).Wait();
  EXPECT_EQ(left.status, 0);
  EXPECT_THAT(left.err, HasSubstr("its time limit is near"));
  const Status status = cluster.Status(id);
  EXPECT_EQ(status.jobs_running() + status.jobs_failed(), 0);
  EXPECT_LT(status.jobs_done(), 40);
  EXPECT_EQ(MetricOf(cluster.coordinator(), "lease_expirations_total"), 0);
}

TEST(Worker, UsesNoMoreThanSlurmGaveIt) {
  const Cluster cluster;
  const auto log_under = [&](std::vector<std::string> variables) {
    return Swellgrid(
               {"worker", "--access", cluster.access("worker"), "--backend", "cpu", "--idle-exit", "0.01"},
               {.environment = std::move(variables)})
        .err;
  };
  // It leaves a quarter for the page cache and itself.
  EXPECT_THAT(log_under({"SLURM_CPUS_ON_NODE=1", "SLURM_MEM_PER_NODE=400"}), HasSubstr("1 thread, 300"));
  EXPECT_THAT(log_under({"SLURM_CPUS_ON_NODE=4", "SLURM_MEM_PER_CPU=200", "SLURM_MEM_PER_NODE=0"}),
              HasSubstr(", 600"));
  EXPECT_THAT(log_under({"SLURM_GPUS_ON_NODE=2", "SLURM_MEM_PER_GPU=100"}), HasSubstr(", 150"));
}

TEST(Slurm, AJobThatWasGivenNoGpuOpensNone) {
  const Scratch scratch;
  const DemoRecording recording = TinyRecording(scratch / "mouse", 1);
  const auto run = [&](const char* backend, const char* visible) {
    return Swellgrid(Arguments{"run", recording.project, "-o", scratch / "a", "--backend", backend} + kImages,
                     {.environment = {"SLURM_JOB_ID=7", visible}});
  };
  for (const char* none : {"CUDA_VISIBLE_DEVICES=", "CUDA_VISIBLE_DEVICES=NoDevFiles"}) {
    const Ended refused = run("cuda", none);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("Slurm gave this job no GPU"));
    EXPECT_EQ(run("auto", none).status, 0);
  }
  EXPECT_THAT(run("cuda", "CUDA_VISIBLE_DEVICES=0").err, testing::Not(HasSubstr("Slurm")));
}

TEST(Slurm, ADryRunPrintsTheScriptAndARealStartOnLoopbackIsRefused) {
  const Scratch scratch;
  const Arguments slurm =
      kOnLoopback + Arguments{"--state",     scratch / "state", "--slurm-time",
                              "2h",          "--slurm-options", "--partition gpu --gres gpu:1",
                              "--slurm-dir", scratch / "slurm"};
  const Ended dry = Swellgrid(slurm + Arguments{"--slurm-dry-run"});
  EXPECT_EQ(dry.status, 0) << dry.err;
  EXPECT_THAT(dry.out, AllOf(testing::StartsWith("#!/bin/sh\n"), HasSubstr(" --time=120 "),
                             HasSubstr(" --partition gpu --gres gpu:1\n"), HasSubstr(" worker ")));
  const Ended real = Swellgrid(slurm);
  EXPECT_EQ(real.status, 2);
  EXPECT_THAT(real.err, HasSubstr("compute nodes cannot reach"));
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST(Slurm, ItsFolderIsOutOfReachEvenUnderADataRoot) {
  const Scratch data;
  const Scratch state;
  PutFile(data / "slurm/worker.json", "token");
  PutFile(data / "sheet.csv", "a");
  fs::create_symlink(data / "slurm/worker.json", data / "link.csv");
  const auto user_files = Must(MakeConfinedUserFiles({data.path()}, state.path(), data / "slurm", 0));
  v1::Identity admin;
  admin.set_role(v1::ROLE_ADMIN);
  const auto files = user_files->FilesWithin(Must(user_files->RootsFor(admin, {})));
  EXPECT_EQ(Must(files->ReadFile(data / "sheet.csv")), "a");
  for (const char* name : {"slurm/worker.json", "link.csv"})
    EXPECT_THAT(ErrorOf(files->ReadFile(data / name)), HasSubstr("outside"));
  EXPECT_THAT(ErrorOf(MakeConfinedUserFiles({data.path()}, state.path(), data.path(), 0)),
              HasSubstr("lies in --slurm-dir"));
}

}  // namespace
}  // namespace swellgrid
