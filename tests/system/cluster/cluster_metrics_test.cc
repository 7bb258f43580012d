// The daemons' HTTP port, and what its metrics say after known work.

#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <csignal>
#include <thread>

#include "coordinator/store/store.h"
#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

const Arguments kWithMetrics = {"--metrics-listen", "127.0.0.1:0"};

uint64_t BytesOfEvents(const Path& output) {
  uint64_t bytes = 0;
  for (const char* event : {"SD 1", "SD 2"}) {
    for (const auto& entry : fs::recursive_directory_iterator(output / event)) {
      // The record is the coordinator's.
      if (entry.is_regular_file() && entry.path().filename() != ".swellgrid-record")
        bytes += entry.file_size();
    }
  }
  return bytes;
}

TEST(Metrics, FollowJobsFromTheQueueToTheirEnd) {
  Cluster cluster;
  const auto metric = [&](const std::string& series) { return MetricOf(cluster.coordinator(), series); };
  const Path home = cluster.home("ada");
  const DemoRecording recording = TinyRecording(home / "mouse");
  const DemoRecording spoilt = TinyRecording(home / "rat", 1);
  EXPECT_EQ(metric(R"(jobs_finished_total{outcome="failed"})"), 0);

  const std::string done = cluster.Submit(Arguments{recording.project, "-o", home / "a"} + kImages);
  const std::string failed = cluster.Submit(Arguments{spoilt.project, "-o", home / "b"} + kImages);
  const std::string cancelled = cluster.Submit(Arguments{recording.project, "-o", home / "c"} + kImages);
  EXPECT_EQ(cluster.As("ada", {"submit", home / "missing.swell", "-o", home / "d"}).status, 2);
  EXPECT_EQ(metric(R"(jobs{state="waiting"})"), 5);
  EXPECT_EQ(metric("open_submissions"), 3);
  EXPECT_GT(metric("longest_wait_seconds"), 0);

  cluster.As("ada", {"cancel", cancelled});
  fs::remove_all(spoilt.stack);
  const Process& worker = cluster.AddWorker({}, kWithMetrics);
  cluster.AwaitEnd(done);
  cluster.AwaitEnd(failed);
  // Two events of nine frames.
  const double pixels = 2 * 9 * 48 * 64;
  const double written = BytesOfEvents(home / "a");
  for (const auto& [series, value] :
       std::map<std::string, double>{{R"(submissions_total{outcome="accepted"})", 3},
                                     {R"(submissions_total{outcome="refused"})", 1},
                                     {R"(jobs_finished_total{outcome="done"})", 2},
                                     {R"(jobs_finished_total{outcome="failed"})", 1},
                                     {R"(jobs_finished_total{outcome="cancelled"})", 2},
                                     {R"(jobs{state="waiting"})", 0},
                                     {R"(jobs{state="running"})", 0},
                                     {"longest_wait_seconds", 0},
                                     {"job_queue_seconds_count", 3},
                                     {"job_run_seconds_count", 3},
                                     {R"(workers{backend="cpu",state="idle"})", 1},
                                     {R"(rpc_duration_seconds_count{method="Submit"})", 4},
                                     {R"(pixels_total{backend="cpu"})", pixels},
                                     {"written_bytes_total", written}}) {
    EXPECT_EQ(metric(series), value) << series;
  }
  EXPECT_GT(metric(R"(stage_seconds_total{backend="cpu",stage="read_frames"})"), 0);
  EXPECT_EQ(metric(R"(stage_seconds_total{backend="cpu",stage="other"})"), 0);
  EXPECT_EQ(MetricOf(worker, R"(worker_jobs_finished_total{outcome="done"})"), 2);
  EXPECT_EQ(MetricOf(worker, R"(worker_jobs_finished_total{outcome="failed"})"), 1);
  EXPECT_EQ(MetricOf(worker, "worker_written_bytes_total"), written);
}

TEST(Metrics, CountAFrozenWorkerItsJobAndItsLateReport) {
  const Scratch flags;
  PutFile(flags / "hold", "");
  Cluster cluster({"--lease-seconds", "1"});
  const auto metric = [&](const std::string& series) { return MetricOf(cluster.coordinator(), series); };
  Process& worker = cluster.AddWorker(WithFaults({"HOLD=" + (flags / "hold").string()}));
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse", 1);
  const std::string id = cluster.Submit({recording.project, "-o", cluster.home("ada") / "a"});
  ASSERT_TRUE(Eventually([&] { return worker.err().find("begins") != std::string::npos; }));
  worker.Signal(SIGSTOP);
  EXPECT_TRUE(Eventually([&] { return metric("lease_expirations_total") == 1; }));
  EXPECT_EQ(metric(R"(job_retries_total{cause="lease_expired"})"), 1);
  fs::remove(flags / "hold");
  worker.Signal(SIGCONT);
  cluster.AwaitEnd(id);
  EXPECT_GE(metric("stale_reports_total"), 1);
}

TEST(Metrics, TellOfDenialsTheDiskAndTheCertificate) {
  Cluster cluster;
  const auto metric = [&](const std::string& series) { return MetricOf(cluster.coordinator(), series); };
  cluster.As("ada", {"token", "list"});
  cluster.As("admin", {"token", "revoke", "ada"});
  cluster.As("ada", {"status"});
  EXPECT_EQ(metric(R"(denied_calls_total{reason="forbidden"})"), 1);
  EXPECT_EQ(metric(R"(denied_calls_total{reason="unauthenticated"})"), 1);
  EXPECT_EQ(metric("state_disk_size_bytes"), fs::space(cluster.state()).capacity);
  EXPECT_NEAR(metric("certificate_expiry_timestamp_seconds"), UnixTime() + 90 * 86'400, 600);
}

TEST(Probes, AWorkerIsReadyOnlyWhileItReachesTheCoordinator) {
  Cluster cluster;
  const int port = MetricsPortOf(cluster.AddWorker({}, kWithMetrics));
  const auto answers = [&](const char* path, const char* code) {
    return Eventually([&] { return HttpGet(port, path).starts_with(std::string("HTTP/1.1 ") + code); });
  };
  EXPECT_THAT(HttpGet(MetricsPortOf(cluster.coordinator()), "/readyz"), StartsWith("HTTP/1.1 200"));
  EXPECT_TRUE(answers("/readyz", "200"));
  cluster.coordinator().Signal(SIGKILL);
  EXPECT_TRUE(answers("/readyz", "503"));
  EXPECT_TRUE(answers("/healthz", "200"));
  EXPECT_TRUE(answers("/admin.json", "404"));
  cluster.Restart();
  EXPECT_TRUE(answers("/readyz", "200"));
}

TEST(Probes, FailWhileTheCoordinatorCannotAcceptCalls) {
  const Scratch flags;
  Cluster cluster({}, WithFaults({"ACCEPT=" + (flags / "starved").string()}));
  const int port = MetricsPortOf(cluster.coordinator());
  const auto both_answer = [&](const std::string& code) {
    return Eventually([&] {
      return HttpGet(port, "/healthz").starts_with(code) && HttpGet(port, "/readyz").starts_with(code);
    });
  };
  PutFile(flags / "starved", "");
  const Process caller({"status", "--access", cluster.access("ada")});
  EXPECT_TRUE(both_answer("HTTP/1.1 503"));
  fs::remove(flags / "starved");
  EXPECT_TRUE(both_answer("HTTP/1.1 200"));
}

TEST(MetricsPort, OneThatWasAskedForAndIsTakenIsRefused) {
  Cluster cluster;
  const Scratch state;
  const Ended second =
      Swellgrid({"coordinator", "--state", state.path(), "--listen", "127.0.0.1:0", "--metrics-listen",
                 fmt::format("127.0.0.1:{}", MetricsPortOf(cluster.coordinator()))});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("--metrics-listen: cannot listen"));
}

// For this thread and what it starts, so that the default ports are the test's own.
bool EnterPrivateNetwork() {
  if (unshare(CLONE_NEWNET) != 0) return false;
  const Descriptor any(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback{.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  return ioctl(any.number(), SIOCSIFFLAGS, &loopback) == 0;
}

TEST(MetricsPort, TheDefaultKeepsNoCoordinatorFromStarting) {
  std::jthread([] {
    if (!EnterPrivateNetwork()) GTEST_SKIP() << "only root can make a network namespace";
    const Scratch states;
    std::list<Process> coordinators;
    const auto start = [&](const std::string& port) {
      Process& started = coordinators.emplace_back(
          Arguments{"coordinator", "--state", states / port, "--listen", "127.0.0.1:" + port});
      Eventually([&] { return started.err().find("is serving") != std::string::npos || !started.Running(); });
      EXPECT_TRUE(started.Running()) << started.err();
      return started.err();
    };
    start("7370");
    EXPECT_THAT(HttpGet(7371, "/metrics"), HasSubstr("swellgrid_build_info"));
    EXPECT_THAT(start("7380"), HasSubstr("no metrics: cannot listen on 127.0.0.1:7371"));
    EXPECT_EQ(Swellgrid({"status", "--access", states / "7380/admin.json"}).status, 0);
    // Nobody can take the port from the one that has it.
    EXPECT_EQ(Swellgrid({"coordinator", "--state", states / "late", "--listen", "127.0.0.1:7371"}).status, 2);
    EXPECT_THAT(HttpGet(7371, "/metrics"), HasSubstr("swellgrid_build_info"));
  }).join();
}

}  // namespace
}  // namespace swellgrid
