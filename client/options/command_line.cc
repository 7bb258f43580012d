#include "client/options/command_line.h"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/commands/cluster_commands.h"
#include "client/commands/local_commands.h"
#include "client/options/coordinator_options.h"
#include "client/options/manual.h"
#include "client/options/request_options.h"
#include "client/options/rows.h"
#include "client/terminal/terminal.h"
#include "coordinator/files/child_task.h"
#include "core/base/version.h"

namespace swellgrid {
namespace {

constexpr int kWorkerMetricsPort = 7372;

// All that any command takes. Only one of them runs.
struct Arguments {
  v1::Request request;
  EngineOptions engine;
  bool json = false;
  std::string output;
  std::string access;
  std::string id;
  bool wait = false;
  bool upload = false;
  bool overwrite = false;
  int count = 20;
  std::string after;
  std::string name;
  std::string role;
  std::vector<std::string> roots;
  DaemonOptions daemon;
  std::string config;
  AgentOptions agent;
  std::optional<HostAndPort> metrics_listen;
};

using Commands = std::vector<Command>;

absl::StatusOr<std::string> ParseId(const std::string& text) {
  std::string id = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (id.empty()) return BadInput("it is empty");
  return id;
}

Option JsonFlag(bool& json) {
  return Flag("--json", "Print the results as one JSON document", [&] { json = true; });
}

Option AccessRow(Arguments& a) {
  return {"--access", "FILE", "Default: $SWELLGRID_ACCESS, then ~/.config/swellgrid/access.json",
          Into(a.access, ParsePath)};
}

Commands LocalCommands(Arguments& a) {
  const Option folder{"", "DIR", "The folder for the recording and its export", Into(a.output, ParsePath),
                      Option::kRequired};
  return {
      {"swellgrid run", "Export projects on this machine", "swellgrid run mouse3.swell -o exports/mouse3",
       Joined({RequestRows(a.request, /*needs_output=*/true), EngineRows(a.engine), {JsonFlag(a.json)}}),
       [&] { return RunCommand(a.request, a.engine, a.json); }},
      {"swellgrid check", "Say what run would find, write and skip; writes nothing",
       "swellgrid check season2/ -o exports",
       Joined({RequestRows(a.request, /*needs_output=*/false), {JsonFlag(a.json)}}),
       [&] { return CheckCommand(a.request, a.json); }},
      {"swellgrid demo", "Make a small film, find its waves and export them", "swellgrid demo try-it",
       Joined({{folder}, EngineRows(a.engine), {JsonFlag(a.json)}}),
       [&] { return DemoCommand(a.output, a.engine, a.json); }},
  };
}

// A command that calls a coordinator.
Command RemoteCommand(Arguments& a, std::string words, std::string summary, std::string example,
                      const OptionRows& options, std::function<absl::StatusOr<ExitStatus>(Remote&)> run) {
  return {std::move(words), std::move(summary), std::move(example),
          Joined({{AccessRow(a), JsonFlag(a.json)}, options}),
          [&a, run = std::move(run)] { return WithCoordinator({a.access, a.json}, run); }};
}

Commands SubmissionCommands(Arguments& a) {
  const Option id{"", "ID", "What submit printed", Into(a.id, ParseId), Option::kRequired};
  const Option wait = Flag("--wait", "Follow it to its end, and exit as run would", [&] { a.wait = true; });
  const Option upload =
      Flag("--upload", "Send the inputs; --wait or fetch brings the results back", [&] { a.upload = true; });
  return {
      RemoteCommand(a, "swellgrid submit", "Export projects on the cluster",
                    "swellgrid submit /data/season2 -o /data/exports --wait",
                    Joined({{wait, upload}, RequestRows(a.request, /*needs_output=*/true)}),
                    [&](Remote& remote) { return SubmitCommand(remote, a.request, a.upload, a.wait); }),
      RemoteCommand(a, "swellgrid status", "List your submissions, or say how one stands and why",
                    "swellgrid status 3f9a1c07d2e4",
                    {{"", id.value_name, id.help, id.take},
                     {"--limit", "N", "How many to list, the newest first (default 20)",
                      Into(a.count, CountFrom(1, 1'000'000))},
                     {"--after", "ID", "List those that are older than this one", Into(a.after, ParseId)}},
                    [&](Remote& remote) { return StatusCommand(remote, a.id, a.count, a.after); }),
      RemoteCommand(a, "swellgrid watch", "Follow a submission to its end, and exit as run would",
                    "swellgrid watch 3f9a1c07d2e4", {id},
                    [&](Remote& remote) { return WatchCommand(remote, a.id); }),
      RemoteCommand(a, "swellgrid cancel", "Stop a submission; the events that are done stay",
                    "swellgrid cancel 3f9a1c07d2e4", {id},
                    [&](Remote& remote) { return CancelCommand(remote, a.id); }),
      RemoteCommand(a, "swellgrid retry", "Run a submission's failed and cancelled events again",
                    "swellgrid retry 3f9a1c07d2e4 --wait", {id, wait},
                    [&](Remote& remote) { return RetryCommand(remote, a.id, a.wait); }),
      RemoteCommand(
          a, "swellgrid fetch", "Bring back the results of a submission made with --upload",
          "swellgrid fetch 3f9a1c07d2e4 -o exports/mouse3",
          {id,
           {"-o,--output", "DIR", "The export. Default: the one given to submit", Into(a.output, ParsePath)},
           Flag("--overwrite", "Replace results that were made from other inputs or options",
                [&] { a.overwrite = true; })},
          [&](Remote& remote) { return FetchCommand(remote, a.id, a.output, a.overwrite); }),
      RemoteCommand(a, "swellgrid workers", "List the workers that are connected", "swellgrid workers", {},
                    WorkersCommand),
  };
}

Commands DaemonCommands(Arguments& a) {
  const Option config{"--config", "FILE", "These options as lines of name = value",
                      Into(a.config, ParsePath)};
  const OptionRows worker = {
      AccessRow(a),
      {"--idle-exit", "TIME", "Leave after this long with no job: seconds, or such as 10m",
       Into(a.agent.idle_exit, ParseSeconds)},
      {"--scratch", "DIR", "For jobs whose files are sent to it. Default: $TMPDIR, then /tmp",
       Into(a.agent.scratch, ParsePath)},
      {"--time-limit", "TIME", "Take no new job as this nears, and be gone before it",
       Into(a.agent.time_limit, ParseSeconds)},
      {"--metrics-listen", "HOST:PORT", "For Prometheus and probes. Default: none",
       Into(a.metrics_listen,
            [](const std::string& text) { return ParseMetricsListen(text, kWorkerMetricsPort); })},
  };
  return {
      {.words = "swellgrid coordinator",
       .summary = "Keep the cluster's queue, and serve clients and workers",
       .example = "swellgrid coordinator --state /var/lib/swellgrid --listen 0.0.0.0:7370 --data-root /data",
       .options = Joined({CoordinatorRows(a.daemon), {config}}),
       .action =
           [&] {
             const absl::StatusOr<DaemonOptions> options = CompletedDaemonOptions(a.daemon);
             return options.ok() ? CoordinatorCommand(*options)
                                 : Fail(options.status(), ExitStatus::kRefused);
           },
       .config = &a.config},
      {"swellgrid worker", "Take jobs from a coordinator until stopped",
       "swellgrid worker --access worker.json --idle-exit 10m", Joined({worker, EngineRows(a.engine)}),
       [&] { return WorkerCommand(a.access, a.engine, a.agent, a.metrics_listen); }},
      {.words = fmt::format("swellgrid {}", kChildTaskCommand),
       .action =
           [] {
             const absl::Status served = ServeChildTask();
             return served.ok() ? ExitStatus::kDone : Fail(served, ExitStatus::kRefused);
           }},
  };
}

Command TokenCommand(Arguments& a) {
  const std::string example = "swellgrid token add ada --role user --root /data/ada -o ada.json";
  const Option name{"", "NAME", "Whose it is", Into(a.name, AsTyped), Option::kRequired};
  const OptionRows add = {
      name,
      {"--role", "user|worker|admin", "What it may do", Into(a.role, AsTyped), Option::kRequired},
      {"--root", "DIR", "A user's folder under a data root; may be repeated. With none, only --upload works",
       Parsed(ParsePath, [&](const std::string& root) { a.roots.push_back(root); }), Option::kAnyNumber},
      {"-o,--output", "FILE", "The new access file", Into(a.output, ParsePath), Option::kRequired},
  };
  return {.words = "swellgrid token",
          .summary = "Give and revoke access",
          .example = example,
          .options = {AccessRow(a)},
          .subcommands = {
              RemoteCommand(
                  a, "swellgrid token add", "Make an access file", example, add,
                  [&](Remote& remote) { return TokenAddCommand(remote, a.name, a.role, a.roots, a.output); }),
              RemoteCommand(a, "swellgrid token list", "List who has access", "swellgrid token list", {},
                            TokenListCommand),
              RemoteCommand(a, "swellgrid token revoke", "End someone's access at once",
                            "swellgrid token revoke ada", {name},
                            [&](Remote& remote) { return TokenRevokeCommand(remote, a.name); }),
          }};
}

// The build runs these.
Commands ManualCommands(const Command& program) {
  const auto printing = [&](const char* words, std::string (*write)(const Command&)) {
    return Command{.words = words, .action = [&program, write] {
                     std::fputs(write(program).c_str(), stdout);
                     return ExitStatus::kDone;
                   }};
  };
  return {printing("swellgrid print-manual-page", ManualPage),
          printing("swellgrid print-bash-completion", BashCompletion),
          printing("swellgrid print-zsh-completion", ZshCompletion)};
}

}  // namespace

ExitStatus RunCommandLine(int argc, const char* const* argv) {
  Arguments a;
  const Option version{.names = "--version", .help = "Print the release and its back ends", .answer = [] {
                         return fmt::format("swellgrid {}\nback ends: {}", Version(), BuiltBackends());
                       }};
  Command program{"swellgrid",
                  "Exports the measurements and images of Swell projects, on this machine or on a cluster.",
                  "swellgrid demo try-it",
                  {version}};
  for (const Commands& part : {LocalCommands(a), SubmissionCommands(a), DaemonCommands(a),
                               Commands{TokenCommand(a)}, ManualCommands(program)}) {
    program.subcommands.insert(program.subcommands.end(), part.begin(), part.end());
  }
  const absl::StatusOr<ExitStatus> ended = ParseAndRun(program, argc, argv);
  if (ended.ok()) return *ended;
  return Fail(ended.status(), ExitStatus::kRefused,
              std::count(argv, argv + argc, std::string_view("--json")) != 0);
}

}  // namespace swellgrid
