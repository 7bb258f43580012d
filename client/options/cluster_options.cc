#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "client/commands/cluster_commands.h"
#include "client/options/command_line.h"
#include "client/options/option_values.h"
#include "client/terminal/terminal.h"
#include "coordinator/files/child_task.h"

namespace swellgrid {
namespace {

constexpr int kWorkerMetricsPort = 7372;

// All that any of these commands takes. Only one of them runs.
struct Arguments {
  RemoteOptions remote;
  v1::Request request;
  std::string id;
  std::string output;
  bool wait = false;
  bool upload = false;
  bool overwrite = false;
  int count = 20;
  std::string after;
  std::string name;
  std::string role;
  std::vector<std::string> roots;
  std::vector<GivenSetting> settings;
  std::string config;
  EngineOptions engine;
  AgentOptions agent;
  std::optional<HostAndPort> metrics_listen;
};
using Shared = std::shared_ptr<Arguments>;

template <typename Field, typename Parse>
std::function<absl::Status(const std::string&)> Into(Field& field, Parse parse) {
  return [&field, parse](const std::string& text) -> absl::Status {
    SG_ASSIGN_OR_RETURN(field, parse(text));
    return absl::OkStatus();
  };
}

absl::StatusOr<std::string> AsTyped(const std::string& text) { return text; }

absl::StatusOr<std::string> ParseId(const std::string& text) {
  std::string id = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (id.empty()) return BadInput("it is empty");
  return id;
}

void AddFlag(CLI::App& command, const std::string& name, const std::string& help, bool& flag) {
  command.add_flag_callback(name, [&flag] { flag = true; }, help);
}

void AddAccess(CLI::App& command, Arguments& given) {
  AddOption(command, "--access", "FILE", "Default: $SWELLGRID_ACCESS, then ~/.config/swellgrid/access.json",
            Into(given.remote.access, ParsePath));
}

CLI::Option& AddId(CLI::App& command, Arguments& given) {
  return AddOption(command, "ID", "", "What submit printed", Into(given.id, ParseId));
}

CLI::App& AddRemoteCommand(CLI::App& parent, const Shared& given, const std::string& name,
                           const std::string& summary, const std::string& example,
                           absl::StatusOr<ExitStatus> (*run)(Remote&, const Arguments&)) {
  CLI::App& command = AddCommand(parent, name, summary, example, [given, run] {
    return WithCoordinator(given->remote, [&](Remote& remote) { return run(remote, *given); });
  });
  AddAccess(command, *given);
  AddJsonFlag(command, given->remote.json);
  return command;
}

void AddDaemons(CLI::App& app, const Shared& given) {
  CLI::App& coordinator =
      AddCommand(app, "coordinator", "Keep the cluster's queue, and serve clients and workers",
                 "swellgrid coordinator --state /var/lib/swellgrid --listen 0.0.0.0:7370 --data-root /data",
                 [given] { return CoordinatorCommand(given->settings, given->config); });
  for (const CoordinatorSetting& setting : CoordinatorSettings()) {
    const std::string name = "--" + setting.name;
    const auto take = [given, &setting, name](const std::string& value) {
      given->settings.push_back({&setting, value, name});
      return absl::OkStatus();
    };
    if (setting.value_name.empty()) {
      coordinator.add_flag_callback(name, [take] { take("yes").IgnoreError(); }, setting.help);
    } else {
      AddOption(coordinator, name, setting.value_name, setting.help, take).take_all();
    }
  }
  AddOption(coordinator, "--config", "FILE", "These options as lines of name = value",
            Into(given->config, ParsePath));

  CLI::App& worker = AddCommand(app, "worker", "Take jobs from a coordinator until stopped",
                                "swellgrid worker --access worker.json --idle-exit 10m", [given] {
                                  return WorkerCommand(given->remote.access, given->engine, given->agent,
                                                       given->metrics_listen);
                                });
  AddAccess(worker, *given);
  AddOption(worker, "--idle-exit", "TIME", "Leave after this long with no job: seconds, or such as 10m",
            Into(given->agent.idle_exit, ParseDuration));
  AddOption(worker, "--scratch", "DIR", "For jobs whose files are sent to it. Default: $TMPDIR, then /tmp",
            Into(given->agent.scratch, ParsePath));
  AddOption(worker, "--time-limit", "TIME", "Take no new job as this nears, and be gone before it",
            Into(given->agent.time_limit, ParseDuration));
  AddOption(worker, "--metrics-listen", "HOST:PORT", "For Prometheus and probes. Default: none",
            Into(given->metrics_listen,
                 [](const std::string& text) { return ParseMetricsListen(text, kWorkerMetricsPort); }));
  AddEngineOptions(worker, given->engine);

  AddCommand(app, kChildTaskCommand, "", "", [] {
    const absl::Status served = ServeChildTask();
    return served.ok() ? ExitStatus::kDone : Fail(served, ExitStatus::kRefused);
  }).group("");
}

void AddWorkCommands(CLI::App& app, const Shared& given) {
  const std::string wait_help = "Follow it to its end, and exit as run would";
  CLI::App& submit = AddRemoteCommand(
      app, given, "submit", "Export projects on the cluster",
      "swellgrid submit /data/season2 -o /data/exports --wait",
      [](Remote& remote, const Arguments& a) { return SubmitCommand(remote, a.request, a.upload, a.wait); });
  AddFlag(submit, "--wait", wait_help, given->wait);
  AddFlag(submit, "--upload", "Send the inputs; --wait or fetch brings the results back", given->upload);
  AddRequestOptions(submit, given->request, /*needs_output=*/true);

  CLI::App& status = AddRemoteCommand(
      app, given, "status", "List your submissions, or say how one stands and why",
      "swellgrid status 3f9a1c07d2e4",
      [](Remote& remote, const Arguments& a) { return StatusCommand(remote, a.id, a.count, a.after); });
  AddId(status, *given);
  AddOption(status, "--limit", "N", "How many to list, the newest first (default 20)",
            Into(given->count, [](const std::string& text) { return ParseCount(text, 1, 1'000'000); }));
  AddOption(status, "--after", "ID", "List those that are older than this one", Into(given->after, ParseId));

  AddId(AddRemoteCommand(app, given, "watch", "Follow a submission to its end, and exit as run would",
                         "swellgrid watch 3f9a1c07d2e4",
                         [](Remote& remote, const Arguments& a) { return WatchCommand(remote, a.id); }),
        *given)
      .required();
  AddId(AddRemoteCommand(app, given, "cancel", "Stop a submission; the events that are done stay",
                         "swellgrid cancel 3f9a1c07d2e4",
                         [](Remote& remote, const Arguments& a) { return CancelCommand(remote, a.id); }),
        *given)
      .required();

  CLI::App& retry =
      AddRemoteCommand(app, given, "retry", "Run a submission's failed and cancelled events again",
                       "swellgrid retry 3f9a1c07d2e4 --wait",
                       [](Remote& remote, const Arguments& a) { return RetryCommand(remote, a.id, a.wait); });
  AddId(retry, *given).required();
  AddFlag(retry, "--wait", wait_help, given->wait);

  CLI::App& fetch = AddRemoteCommand(
      app, given, "fetch", "Bring back the results of a submission made with --upload",
      "swellgrid fetch 3f9a1c07d2e4 -o exports/mouse3",
      [](Remote& remote, const Arguments& a) { return FetchCommand(remote, a.id, a.output, a.overwrite); });
  AddId(fetch, *given).required();
  AddOption(fetch, "-o,--output", "DIR", "The export. Default: the one given to submit",
            Into(given->output, ParsePath));
  AddFlag(fetch, "--overwrite", "Replace results that were made from other inputs or options",
          given->overwrite);

  AddRemoteCommand(app, given, "workers", "List the workers that are connected", "swellgrid workers",
                   [](Remote& remote, const Arguments& /*a*/) { return WorkersCommand(remote); });
}

void AddTokenCommands(CLI::App& app, const Shared& given) {
  const std::string example = "swellgrid token add ada --role user --root /data/ada -o ada.json";
  CLI::App& token = *app.add_subcommand("token", "Give and revoke access")->require_subcommand(1);
  token.footer("Example:\n  " + example);
  AddAccess(token, *given);

  CLI::App& add = AddRemoteCommand(token, given, "add", "Make an access file", example,
                                   [](Remote& remote, const Arguments& a) {
                                     return TokenAddCommand(remote, a.name, a.role, a.roots, a.output);
                                   });
  AddOption(add, "NAME", "", "Whose it is", Into(given->name, AsTyped)).required();
  AddOption(add, "--role", "user|worker|admin", "What it may do", Into(given->role, AsTyped)).required();
  AddOption(add, "--root", "DIR",
            "A user's folder under a data root; may be repeated. With none, only --upload works",
            [given](const std::string& text) { return Into(given->roots.emplace_back(), ParsePath)(text); })
      .take_all();
  AddOption(add, "-o,--output", "FILE", "The new access file", Into(given->output, ParsePath)).required();

  AddRemoteCommand(token, given, "list", "List who has access", "swellgrid token list",
                   [](Remote& remote, const Arguments& /*a*/) { return TokenListCommand(remote); });
  CLI::App& revoke =
      AddRemoteCommand(token, given, "revoke", "End someone's access at once", "swellgrid token revoke ada",
                       [](Remote& remote, const Arguments& a) { return TokenRevokeCommand(remote, a.name); });
  AddOption(revoke, "NAME", "", "Whose", Into(given->name, AsTyped)).required();
}

}  // namespace

void AddClusterCommands(CLI::App& app) {
  const auto given = std::make_shared<Arguments>();
  AddWorkCommands(app, given);
  AddDaemons(app, given);
  AddTokenCommands(app, given);
}

}  // namespace swellgrid
