#include "client/options/coordinator_options.h"

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "client/options/rows.h"
#include "coordinator/slurm/allocation_loop.h"

namespace swellgrid {
namespace {

absl::StatusOr<HostAndPort> ParseListen(const std::string& value, int default_port) {
  SG_ASSIGN_OR_RETURN(HostAndPort address, ParseAddress(value.starts_with(':') ? "0.0.0.0" + value : value));
  if (std::ranges::all_of(address.host, absl::ascii_isdigit))
    return BadInput("give a host too, as in 0.0.0.0:{}", default_port);
  if (address.port < 0) address.port = default_port;
  return address;
}

absl::StatusOr<MetricsOptions> ParseMetrics(const std::string& value) {
  MetricsOptions metrics{.asked_for = true};
  SG_ASSIGN_OR_RETURN(metrics.listen, ParseMetricsListen(value, metrics.listen.value_or(HostAndPort()).port));
  return metrics;
}

// A count of `unit`, from `least` to `most`.
template <typename Duration>
auto TimeIn(std::chrono::seconds unit, double least, double most) {
  return [=](const std::string& value) -> absl::StatusOr<Duration> {
    SG_ASSIGN_OR_RETURN(const double count, ParsePositive(value));
    if (count < least || count > most) return BadInput("{} is not from {} to {}", value, least, most);
    return std::chrono::ceil<Duration>(unit * count);
  };
}

// Any of these options turns Slurm on.
SlurmOptions& SlurmOf(DaemonOptions& options) {
  return options.slurm ? *options.slurm : options.slurm.emplace();
}

OptionRows SlurmRows(DaemonOptions& options) {
  const auto into = [&](auto field, auto parse) {
    return Parsed(parse, [&options, field](const auto& value) { SlurmOf(options).*field = value; });
  };
  const auto words_onto = [&](Words SlurmOptions::* field) {
    return [&options, field](const std::string& value) -> absl::Status {
      SG_ASSIGN_OR_RETURN(const Words more, SplitWords(value));
      Words& words = SlurmOf(options).*field;
      words.insert(words.end(), more.begin(), more.end());
      return CheckSbatchOptions(SlurmOf(options).sbatch_options);
    };
  };
  return {
      {"--slurm-time", "TIME", "Start workers through Slurm, each for this long: such as 2h or 2:00:00",
       into(&SlurmOptions::time_limit, ParseMinutes)},
      {"--slurm-dir", "DIR", "For their access files and logs, on a disk that the compute nodes share",
       into(&SlurmOptions::folder, ParsePath)},
      {"--slurm-options", "TEXT", "For sbatch, such as \"--partition gpu --gres gpu:1\"; may be repeated",
       words_onto(&SlurmOptions::sbatch_options), Option::kAnyNumber},
      {"--slurm-max-workers", "N", "How many may be pending or running (default 4)",
       into(&SlurmOptions::max_workers, CountFrom(1, 10'000))},
      {"--slurm-idle-exit", "TIME", "How long they wait for a job before they leave (default 1m)",
       into(&SlurmOptions::idle_exit, ParseSeconds)},
      {"--slurm-worker-options", "TEXT", "For swellgrid worker, such as \"--backend cuda\"; may be repeated",
       words_onto(&SlurmOptions::worker_options), Option::kAnyNumber},
      {"--slurm-program", "FILE", "swellgrid as the compute nodes see it. Default: this one",
       into(&SlurmOptions::program, ParsePath)},
      Flag("--slurm-dry-run", "Print what would be submitted, and exit",
           [&] { SlurmOf(options).dry_run = true; }),
  };
}

}  // namespace

OptionRows CoordinatorRows(DaemonOptions& options) {
  using std::chrono::milliseconds, std::chrono::seconds;
  const OptionRows rows = {
      {"--state", "DIR", "The queue, certificates and uploads, on a local disk (required)",
       Into(options.state, ParsePath)},
      {"--listen", "HOST:PORT", "Default 127.0.0.1:7370; 0.0.0.0:7370 lets other machines in",
       Into(options.listen,
            [](const std::string& value) { return ParseListen(value, DaemonOptions().listen.port); })},
      {"--metrics-listen", "HOST:PORT|off",
       "For Prometheus and probes (default 127.0.0.1:7371, if that is free)",
       Into(options.metrics, ParseMetrics)},
      {"--advertise", "HOST", "The name (and port) by which other machines reach this one",
       Into(options.advertise, ParseAddress)},
      {"--data-root", "DIR", "A shared folder of projects and exports; may be repeated",
       Parsed(ParsePath, [&](const std::string& root) { options.data_roots.emplace_back(root); }),
       Option::kAnyNumber},
      {"--lease-seconds", "N", "The silence after which a worker's jobs go to another (default 30)",
       Into(options.lease, TimeIn<milliseconds>(seconds(1), 0.1, 86'400))},
      {"--keep-days", "N", "How long uploads and fetched results are kept (default 30)",
       Into(options.keep, TimeIn<seconds>(std::chrono::days(1), 0, 36'500))},
      {"--max-jobs", "N", "Each user's quota of queued events (default 100000)",
       Into(options.max_jobs, CountFrom(1, std::numeric_limits<int>::max()))},
      {"--max-upload", "SIZE", "Each user's quota of uploads and their results (default 500G)",
       Into(options.max_upload_bytes, ParseBytes)},
      {"--task-memory", "SIZE", "The limit for checking or assembling one submission (default 4G)",
       Into(options.task_memory_bytes, ParseBytes)},
      {"--tls-cert", "FILE", "The lab's own certificate chain, in PEM", Into(options.tls_chain, ParsePath)},
      {"--tls-key", "FILE", "Its key", Into(options.tls_key, ParsePath)},
      {"--tls-ca", "FILE", "Its authority, if the chain lacks it and clients do not know it",
       Into(options.tls_authority, ParsePath)},
  };
  return Joined({rows, SlurmRows(options)});
}

absl::StatusOr<DaemonOptions> CompletedDaemonOptions(DaemonOptions options) {
  if (options.slurm) {
    SG_ASSIGN_OR_RETURN(options.slurm, Completed(*options.slurm));
    if (options.slurm->dry_run) return options;
  }
  if (options.state.empty()) return BadInput("--state is required (see `swellgrid coordinator --help`)");
  return options;
}

absl::StatusOr<std::optional<HostAndPort>> ParseMetricsListen(const std::string& text, int default_port) {
  for (const char* word : {"off", "none", "no", "false"}) {
    if (absl::EqualsIgnoreCase(text, word)) return std::nullopt;
  }
  return ParseListen(text, default_port);
}

}  // namespace swellgrid
