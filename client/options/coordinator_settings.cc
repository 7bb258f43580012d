#include "client/options/coordinator_settings.h"

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "client/options/option_values.h"
#include "coordinator/slurm/allocation_loop.h"

namespace swellgrid {
namespace {

using TakeSetting = decltype(CoordinatorSetting::take);

absl::StatusOr<std::string> PathFrom(const Path& folder, const std::string& value) {
  return ParsePath(value.empty() || value.starts_with('~') ? value : (folder / value).string());
}

TakeSetting PathInto(Path DaemonOptions::* field) {
  return [field](const std::string& value, const Path& folder, DaemonOptions& options) -> absl::Status {
    SG_ASSIGN_OR_RETURN(options.*field, PathFrom(folder, value));
    return absl::OkStatus();
  };
}

template <typename Field, typename Parse>
TakeSetting Into(Field DaemonOptions::* field, Parse parse) {
  return [=](const std::string& value, const Path& /*folder*/, DaemonOptions& options) -> absl::Status {
    SG_ASSIGN_OR_RETURN(options.*field, parse(value));
    return absl::OkStatus();
  };
}

absl::Status AddDataRoot(const std::string& value, const Path& folder, DaemonOptions& options) {
  SG_ASSIGN_OR_RETURN(const std::string root, PathFrom(folder, value));
  options.data_roots.emplace_back(root);
  return absl::OkStatus();
}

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

// Any of these settings turns Slurm on.
SlurmOptions& SlurmOf(DaemonOptions& options) {
  return options.slurm ? *options.slurm : options.slurm.emplace();
}

template <typename Field, typename Parse>
TakeSetting Into(Field SlurmOptions::* field, Parse parse) {
  return [=](const std::string& value, const Path& /*folder*/, DaemonOptions& options) -> absl::Status {
    SG_ASSIGN_OR_RETURN(SlurmOf(options).*field, parse(value));
    return absl::OkStatus();
  };
}

TakeSetting PathInto(Path SlurmOptions::* field) {
  return [field](const std::string& value, const Path& folder, DaemonOptions& options) -> absl::Status {
    SG_ASSIGN_OR_RETURN(SlurmOf(options).*field, PathFrom(folder, value));
    return absl::OkStatus();
  };
}

TakeSetting WordsOnto(Words SlurmOptions::* field) {
  return [field](const std::string& value, const Path& /*folder*/, DaemonOptions& options) -> absl::Status {
    SG_ASSIGN_OR_RETURN(const Words more, SplitWords(value));
    Words& words = SlurmOf(options).*field;
    words.insert(words.end(), more.begin(), more.end());
    return CheckSbatchOptions(SlurmOf(options).sbatch_options);
  };
}

absl::Status TakeDryRun(const std::string& value, const Path& /*folder*/, DaemonOptions& options) {
  bool wanted = false;
  if (!absl::SimpleAtob(value, &wanted)) return BadInput("\"{}\" is neither yes nor no", value);
  if (wanted) SlurmOf(options).dry_run = true;
  return absl::OkStatus();
}

absl::StatusOr<std::string> ValueIn(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (!text.empty() && (text[0] == '"' || text[0] == '\'')) {
    const size_t end = text.find(text[0], 1);
    if (end == absl::string_view::npos) return BadInput("its quote is not closed");
    const absl::string_view rest = absl::StripAsciiWhitespace(text.substr(end + 1));
    if (!rest.empty() && rest[0] != '#') return BadInput("it takes one value; repeat the line for more");
    return std::string(text.substr(1, end - 1));
  }
  if (text.size() > 1 && text[0] == '[' && text.find_first_of("\"'/") != absl::string_view::npos) {
    return BadInput("it takes no list; repeat the line for each value");
  }
  // As pasted from a batch script.
  if (absl::StartsWith(text, "#SBATCH")) return std::string(text);
  const size_t comment = !text.empty() && text[0] == '#' ? 0 : std::min(text.find(" #"), text.find("\t#"));
  return std::string(absl::StripAsciiWhitespace(text.substr(0, comment)));
}

absl::StatusOr<GivenSetting> SettingIn(absl::string_view line) {
  const size_t equals = line.find('=');
  if (equals == absl::string_view::npos) return BadInput("it is not of the form name = value");
  std::string name = absl::StrReplaceAll(
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(line.substr(0, equals))), {{"_", "-"}});
  if (name.starts_with("--")) name.erase(0, 2);
  const auto setting = std::ranges::find(CoordinatorSettings(), name, &CoordinatorSetting::name);
  if (setting == CoordinatorSettings().end()) {
    return BadInput("there is no setting \"{}\" (see `swellgrid coordinator --help`)", name);
  }
  SG_ASSIGN_OR_RETURN(std::string value, Within(name, ValueIn(line.substr(equals + 1))));
  return GivenSetting{&*setting, std::move(value)};
}

}  // namespace

const std::vector<CoordinatorSetting>& CoordinatorSettings() {
  using Options = DaemonOptions;
  using std::chrono::milliseconds, std::chrono::seconds;
  static const std::vector<CoordinatorSetting> kSettings = {
      {"state", "DIR", "The queue, certificates and uploads, on a local disk (required)",
       PathInto(&Options::state)},
      {"listen", "HOST:PORT", "Default 127.0.0.1:7370; 0.0.0.0:7370 lets other machines in",
       Into(&Options::listen,
            [](const std::string& value) { return ParseListen(value, Options().listen.port); })},
      {"metrics-listen", "HOST:PORT|off",
       "For Prometheus and probes (default 127.0.0.1:7371, if that is free)",
       Into(&Options::metrics, ParseMetrics)},
      {"advertise", "HOST", "The name (and port) by which other machines reach this one",
       Into(&Options::advertise, ParseAddress)},
      {"data-root", "DIR", "A shared folder of projects and exports; may be repeated", AddDataRoot,
       /*repeats=*/true},
      {"lease-seconds", "N", "The silence after which a worker's jobs go to another (default 30)",
       Into(&Options::lease, TimeIn<milliseconds>(seconds(1), 0.1, 86'400))},
      {"keep-days", "N", "How long uploads and fetched results are kept (default 30)",
       Into(&Options::keep, TimeIn<seconds>(std::chrono::days(1), 0, 36'500))},
      {"max-jobs", "N", "Each user's quota of queued events (default 100000)",
       Into(&Options::max_jobs,
            [](const std::string& value) { return ParseCount(value, 1, std::numeric_limits<int>::max()); })},
      {"max-upload", "SIZE", "Each user's quota of uploads and their results (default 500G)",
       Into(&Options::max_upload_bytes, ParseBytes)},
      {"task-memory", "SIZE", "The limit for checking or assembling one submission (default 4G)",
       Into(&Options::task_memory_bytes, ParseBytes)},
      {"tls-cert", "FILE", "The lab's own certificate chain, in PEM", PathInto(&Options::tls_chain)},
      {"tls-key", "FILE", "Its key", PathInto(&Options::tls_key)},
      {"tls-ca", "FILE", "Its authority, if the chain lacks it and clients do not know it",
       PathInto(&Options::tls_authority)},
      {"slurm-time", "TIME", "Start workers through Slurm, each for this long: such as 2h or 2:00:00",
       Into(&SlurmOptions::time_limit, ParseSlurmTime)},
      {"slurm-dir", "DIR", "For their access files and logs, on a disk that the compute nodes share",
       PathInto(&SlurmOptions::folder)},
      {"slurm-options", "TEXT", "For sbatch, such as \"--partition gpu --gres gpu:1\"; may be repeated",
       WordsOnto(&SlurmOptions::sbatch_options), /*repeats=*/true},
      {"slurm-max-workers", "N", "How many may be pending or running (default 4)",
       Into(&SlurmOptions::max_workers,
            [](const std::string& value) { return ParseCount(value, 1, 10'000); })},
      {"slurm-idle-exit", "TIME", "How long they wait for a job before they leave (default 1m)",
       Into(&SlurmOptions::idle_exit, ParseDuration)},
      {"slurm-worker-options", "TEXT", "For swellgrid worker, such as \"--backend cuda\"; may be repeated",
       WordsOnto(&SlurmOptions::worker_options), /*repeats=*/true},
      {"slurm-program", "FILE", "swellgrid as the compute nodes see it. Default: this one",
       PathInto(&SlurmOptions::program)},
      {"slurm-dry-run", "", "Print what would be submitted, and exit", TakeDryRun},
  };
  return kSettings;
}

absl::StatusOr<std::vector<GivenSetting>> ParseConfig(std::string_view text, const Path& path) {
  if (text.find('\0') != std::string_view::npos) return BadInput("{}: it is not UTF-8 text", path.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // Text that was pasted from a web page has no-break spaces.
  const std::string lines =
      absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}, {"\xC2\xA0", " "}});
  std::vector<GivenSetting> settings;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(lines, '\n')) {
    const std::string place = fmt::format("{}: line {}", path.string(), ++number);
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line[0] == '#' || line[0] == ';' || line == "[coordinator]") continue;
    SG_ASSIGN_OR_RETURN(GivenSetting given, Within(place, SettingIn(line)));
    given.place = place + ": " + given.setting->name;
    given.folder = path.parent_path();
    const auto earlier = std::ranges::find(settings, given.setting, &GivenSetting::setting);
    if (earlier != settings.end() && !given.setting->repeats && earlier->value != given.value) {
      return BadInput("{}: an earlier line gives it another value", given.place);
    }
    settings.push_back(std::move(given));
  }
  return settings;
}

absl::StatusOr<DaemonOptions> DaemonOptionsOf(const std::vector<GivenSetting>& command_line,
                                              const std::vector<GivenSetting>& file) {
  std::vector<GivenSetting> settings = command_line;
  for (const GivenSetting& given : file) {
    if (std::ranges::count(command_line, given.setting, &GivenSetting::setting) == 0)
      settings.push_back(given);
  }
  DaemonOptions options;
  for (const GivenSetting& given : settings) {
    SG_RETURN_IF_ERROR(Within(given.place, given.setting->take(given.value, given.folder, options)));
  }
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

absl::StatusOr<std::chrono::milliseconds> ParseDuration(const std::string& text) {
  absl::Duration time;
  const bool read = absl::ParseDuration(text, &time) || absl::ParseDuration(text + "s", &time);
  if (!read || time <= absl::ZeroDuration() || time > absl::Hours(24 * 365)) {
    return BadInput("\"{}\" is not a time such as 90, 90s, 10m or 1h30m", text);
  }
  return absl::ToChronoMilliseconds(absl::Ceil(time, absl::Milliseconds(1)));
}

}  // namespace swellgrid
