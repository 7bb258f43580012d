#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>

#include "client/commands/cluster_commands.h"
#include "client/terminal/interrupt.h"
#include "client/terminal/terminal.h"
#include "coordinator/slurm/batch_job.h"
#include "core/base/process/heap.h"
#include "core/service/chunks.h"
#include "core/service/monitoring/log.h"
#include "core/service/monitoring/metrics_server.h"
#include "worker/agent/agent_metrics.h"

namespace swellgrid {
namespace {

// Below the 30 s that Slurm and Kubernetes leave between SIGTERM and SIGKILL.
constexpr std::chrono::seconds kDrainTime{20};

absl::Status UntilStopped(const std::function<absl::Status(const std::stop_token&)>& serve) {
  std::signal(SIGPIPE, SIG_IGN);
  // A connection takes a descriptor, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  std::stop_source stop;
  const InterruptWatch watch([&] { stop.request_stop(); }, kDrainTime);
  return serve(stop.get_token());
}

absl::Status Coordinate(const DaemonOptions& options) {
  if (options.slurm && options.slurm->dry_run) {
    Print(DryRunText(*options.slurm));
    const absl::Status checked = CheckDaemonOptions(options);
    if (!checked.ok()) PrintError("a real start would be refused: " + Message(checked));
    return absl::OkStatus();
  }
  // Each waiting call has a thread.
  ShareHeapsBetweenThreads();
  ReuseBatchMemory();
  return UntilStopped([&](const std::stop_token& stop) { return RunDaemon(options, stop); });
}

}  // namespace

ExitStatus CoordinatorCommand(const DaemonOptions& options) {
  const absl::Status served = Coordinate(options);
  return served.ok() ? ExitStatus::kDone : Fail(served, ExitStatus::kRefused);
}

ExitStatus WorkerCommand(const std::string& access_file, EngineOptions engine_options, AgentOptions agent,
                         const std::optional<HostAndPort>& metrics_listen) {
  const absl::StatusOr<Access> access = FindAccess(access_file);
  if (!access.ok()) return Fail(access.status(), ExitStatus::kRefused);
  if (agent.scratch.empty()) {
    const char* temporary = std::getenv("TMPDIR");
    agent.scratch = temporary != nullptr && *temporary == '/' ? temporary : "/tmp";
  }
  if (const auto found = LocalFileSystem().Stat(agent.scratch / "."); !found.ok()) {
    return Fail(Within("--scratch", found.status()), ExitStatus::kRefused);
  }
  // What it writes into an export takes that folder's permissions; nothing else is for others to read.
  umask(0077);
  StartLog();
  ExitStatus on_failure = ExitStatus::kRefused;
  const absl::Status worked = UntilStopped([&](const std::stop_token& stop) -> absl::Status {
    AgentMetrics metrics;
    std::unique_ptr<MetricsServer> server;
    if (metrics_listen) {
      agent.metrics = &metrics;
      SG_ASSIGN_OR_RETURN(
          server,
          Within("--metrics-listen",
                 MetricsServer::Listen(*metrics_listen, {.metrics = [&] { return metrics.Scrape(); },
                                                         .ready = [&] { return metrics.connected(); }})));
    }
    engine_options.test_device_at_start = true;
    SG_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine, Engine::Make(engine_options));
    Log("working for {} with {}, {} and {}", access->address, Counted(engine->threads(), "thread"),
        BytesText(engine->memory_bytes()), engine->device_name().empty() ? "no GPU" : engine->device_name());
    on_failure = ExitStatus::kUnreachable;
    return Within(
        "the coordinator turned this worker away",
        RunAgent(Channel::Dial(access->address, access->authority, access->token, access->local_route),
                 *engine, agent, stop));
  });
  return worked.ok() ? ExitStatus::kDone : Fail(worked, on_failure);
}

}  // namespace swellgrid
