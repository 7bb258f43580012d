#include "client/options/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "client/commands/cluster_commands.h"
#include "client/commands/local_commands.h"
#include "client/options/manual.h"
#include "client/options/option_values.h"
#include "client/terminal/terminal.h"
#include "core/base/version.h"

namespace swellgrid {
namespace {

using Take = std::function<absl::Status(const std::string&)>;

constexpr int kMostFrames = 1'000'000;
constexpr int kMostThreads = 4096;

// Gives `set` what `parse` makes of the value.
template <typename Parse, typename Set>
Take Parsed(Parse parse, Set set) {
  return [=](const std::string& text) -> absl::Status {
    SG_ASSIGN_OR_RETURN(const auto value, parse(text));
    set(value);
    return absl::OkStatus();
  };
}

auto CountFrom(int least, int most) {
  return [=](const std::string& text) { return ParseCount(text, least, most); };
}

Take PathInto(std::string* field) {
  return Parsed(ParsePath, [field](const std::string& path) { *field = path; });
}

// `words` are in the order of the enum's values.
template <typename Message, typename Enum>
void AddChoice(CLI::App& command, const std::string& name, const std::vector<std::string>& words,
               const std::string& help, Message& message, void (*set)(Message&, Enum)) {
  AddOption(command, name, absl::StrJoin(words, "|"), help, [words, &message, set](const std::string& text) {
    const auto word =
        std::find(words.begin(), words.end(), absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)));
    if (word == words.end()) return BadInput("\"{}\" is not one of {}", text, absl::StrJoin(words, ", "));
    set(message, static_cast<Enum>(word - words.begin()));
    return absl::OkStatus();
  });
}

void AddInputOptions(CLI::App& command, v1::Request& request) {
  command.option_defaults()->group("Inputs");
  AddOption(command, "--stack", "DIR", "The folder of frames, if it is not where the project says",
            PathInto(request.mutable_stack()));
  AddOption(command, "--remap", "OLD=NEW",
            "Look under NEW for stored paths that start with OLD; may be repeated",
            Parsed(ParseRemap, [&](const v1::PathRemap& remap) { *request.add_remaps() = remap; }))
      .take_all();
  command.add_flag_callback(
      "--trust-stack", [&] { request.set_trust_stack(true); },
      "Accept frames whose names or pixels differ from those saved");
  AddOption(command, "--trace", "FILE", "The DC trace (WaveSurfer .h5)", PathInto(request.mutable_trace()));
  AddOption(command, "--metadata", "FILE", "A sheet whose columns are added to the cohort table",
            PathInto(request.mutable_metadata()));
  AddOption(command, "--event", "ID_OR_LABEL", "Only this event; may be repeated",
            [&](const std::string& name) {
              request.add_events(name);
              return absl::OkStatus();
            })
      .take_all();
}

void AddMeasuringOptions(CLI::App& command, v1::Settings& settings) {
  command.option_defaults()->group("Measuring");
  AddOption(command, "--fps", "X", "Frames per second, in place of the project's",
            Parsed(ParsePositive, [&](double fps) { settings.set_fps(fps); }));
  AddOption(command, "--px-per-mm", "X", "The scale, in place of the project's",
            Parsed(ParsePositive, [&](double scale) { settings.set_px_per_mm(scale); }));
  AddOption(command, "--baseline-frames", "N",
            "Frames before each event that are its baseline, in place of its own count",
            Parsed(CountFrom(0, kMostFrames), [&](int count) { settings.set_baseline_frames(count); }));
  AddChoice(
      command, "--channel", {"luma", "first"}, "How colour frames become grey (default luma)", settings,
      +[](v1::Settings& into, v1::Channel channel) { into.set_channel(channel); });
  AddChoice(
      command, "--stalls", {"zero", "interpolate", "stop"},
      "Speeds where the front stands still (default zero)", settings,
      +[](v1::Settings& into, v1::StallPolicy policy) { into.set_stalls(policy); });
  AddChoice(
      command, "--gaps", {"ignore", "interpolate", "stop"},
      "Speeds where the mask is missing (default ignore)", settings,
      +[](v1::Settings& into, v1::GapPolicy policy) { into.set_gaps(policy); });
}

void AddOutputOptions(CLI::App& command, v1::Request& request, bool needs_output) {
  command.option_defaults()->group("Outputs");
  AddOption(command, "-o,--output", "DIR", "The export; with several projects, each gets DIR/<name>/",
            PathInto(request.mutable_output()))
      .required(needs_output);
  AddChoice(
      command, "--layout", {"reference", "desktop"},
      "Swell's published layout (default), or what its app writes", *request.mutable_settings(),
      +[](v1::Settings& into, v1::Layout layout) { into.set_layout(layout); });
  AddOption(command, "--only", "LIST",
            "What to write, with commas between. Groups: default, all,\nmetrics. Images: baseline, frames, "
            "analysis,\n"
            "analysis-overlays, masks, cropped-masks, overlays,\ncontour-map, lineage-images. Tables: speed, "
            "area,\n"
            "intensity, lineage, workbook, arrival. Others: trace,\nproject, report",
            [&](const std::string& list) {
              request.set_only(request.only().empty() ? list : request.only() + "," + list);
              return list.empty() ? BadInput("the list is empty") : absl::OkStatus();
            })
      .take_all();
  command.add_flag_callback(
      "--embed", [&] { request.set_embed(true); }, "Put the frames into the project that is written");
  command.add_flag_callback(
      "--hash-sources", [&] { request.set_hash_sources(true); },
      "List each source file's SHA-256 in the manifest");
  command.add_flag_callback(
      "--overwrite", [&] { request.set_overwrite(true); },
      "Replace results that were made from other inputs or options");
}

void AddLocalCommands(CLI::App& app) {
  struct Options {
    v1::Request request;
    EngineOptions engine;
    std::string folder;
    bool json = false;
  };
  const auto run = std::make_shared<Options>();
  CLI::App& run_command = AddCommand(app, "run", "Export projects on this machine",
                                     "swellgrid run mouse3.swell -o exports/mouse3",
                                     [run] { return RunCommand(run->request, run->engine, run->json); });
  AddRequestOptions(run_command, run->request, /*needs_output=*/true);
  AddEngineOptions(run_command, run->engine);
  AddJsonFlag(run_command, run->json);

  const auto check = std::make_shared<Options>();
  CLI::App& check_command = AddCommand(
      app, "check", "Say what run would find, write and skip; writes nothing",
      "swellgrid check season2/ -o exports", [check] { return CheckCommand(check->request, check->json); });
  AddRequestOptions(check_command, check->request, /*needs_output=*/false);
  AddJsonFlag(check_command, check->json);

  const auto demo = std::make_shared<Options>();
  CLI::App& demo_command = AddCommand(app, "demo", "Make a small recording with known waves, and export it",
                                      "swellgrid demo try-it",
                                      [demo] { return DemoCommand(demo->folder, demo->engine, demo->json); });
  AddOption(demo_command, "DIR", "", "The folder for the recording and its export", PathInto(&demo->folder))
      .required();
  AddEngineOptions(demo_command, demo->engine);
  AddJsonFlag(demo_command, demo->json);
}

OptionHelp HelpOf(const CLI::Option& option) {
  OptionHelp help{.value_name = option.get_positional() ? option.get_name(true) : option.get_type_name(),
                  .text = option.get_description(),
                  .group = option.get_group(),
                  .required = option.get_required(),
                  .repeats = option.get_allow_extra_args()};
  for (const std::string& letter : option.get_snames()) help.names.push_back("-" + letter);
  for (const std::string& word : option.get_lnames()) help.names.push_back("--" + word);
  return help;
}

// What has no group is hidden, as it is from `--help`.
CommandHelp HelpOf(const CLI::App& command, const std::string& words) {
  const auto shown = [](const auto* part) { return !part->get_group().empty(); };
  const std::string footer = command.get_footer();
  CommandHelp help{words, command.get_description(),
                   std::string(absl::StripAsciiWhitespace(footer.substr(footer.find('\n') + 1)))};
  for (const CLI::Option* option : command.get_options(shown)) help.options.push_back(HelpOf(*option));
  for (const CLI::App* below : command.get_subcommands(shown))
    help.subcommands.push_back(HelpOf(*below, words + " " + below->get_name()));
  return help;
}

// Hidden: the build runs it.
void AddManualCommand(CLI::App& app, const std::string& name, std::string (*write)(const CommandHelp&)) {
  AddCommand(app, name, "", "", [&app, write] {
    std::fputs(write(HelpOf(app, app.get_name())).c_str(), stdout);
    return ExitStatus::kDone;
  }).group("");
}

ExitStatus UsageError(const CLI::App& app, const CLI::ParseError& error, bool json) {
  const CLI::App* command = &app;
  std::string words = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    words += " " + command->get_name();
  }
  // A misspelt word is the cause of whatever else is missing.
  const std::vector<std::string> unknown = command->remaining();
  const std::string cause =
      unknown.empty() ? error.what() : fmt::format("\"{}\" is not understood", unknown.front());
  return Fail(BadInput("{} (see `{} --help`)", cause, words), ExitStatus::kRefused, json);
}

}  // namespace

ExitStatus RunCommandLine(int argc, const char* const* argv) {
  CLI::App app("Exports the measurements and images of Swell projects, on this machine or on a cluster.\n",
               "swellgrid");
  app.get_formatter()->column_width(30);
  app.get_formatter()->label("REQUIRED", "");
  app.set_version_flag(
      "--version", [] { return fmt::format("swellgrid {}\nback ends: {}", Version(), BuiltBackends()); },
      "Print the release and its back ends");
  app.require_subcommand(1);
  AddLocalCommands(app);
  AddClusterCommands(app);
  AddManualCommand(app, "print-manual-page", ManualPage);
  AddManualCommand(app, "print-bash-completion", BashCompletion);
  AddManualCommand(app, "print-zsh-completion", ZshCompletion);
  app.footer("Example:\n  swellgrid demo try-it\n");
  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return ExitStatus::kRefused;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& ended) {
    return static_cast<ExitStatus>(ended.get_exit_code());
  } catch (const CLI::Success& answered) {
    app.exit(answered);
  } catch (const CLI::ParseError& error) {
    return UsageError(app, error, std::count(argv, argv + argc, std::string_view("--json")) != 0);
  }
  return ExitStatus::kDone;
}

CLI::App& AddCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                     const std::string& example, std::function<ExitStatus()> action) {
  CLI::App& command = *parent.add_subcommand(name, summary);
  command.footer("Example:\n  " + example + "\n");
  // CLI11's way for a command to end with a status.
  command.callback([action = std::move(action)] { throw CLI::RuntimeError(static_cast<int>(action())); });
  return command;
}

CLI::Option& AddOption(CLI::App& command, const std::string& name, const std::string& value_name,
                       const std::string& help, std::function<absl::Status(const std::string&)> take) {
  const CLI::callback_t take_each = [shown = name.substr(0, name.find(',')),
                                     take = std::move(take)](const CLI::results_t& values) {
    for (const std::string& value : values) {
      if (const absl::Status taken = take(value); !taken.ok())
        throw CLI::ValidationError(shown, Message(taken));
    }
    return true;
  };
  return *command.add_option(name, take_each, help)->type_name(value_name)->take_last();
}

void AddRequestOptions(CLI::App& command, v1::Request& request, bool needs_output) {
  AddOption(command, "PROJECT", "", "Project files (.swell, .sdproj), or folders to search for them",
            Parsed(ParsePath, [&](const std::string& path) { request.add_projects(path); }))
      .required()
      ->expected(-1)
      ->take_all();
  AddOutputOptions(command, request, needs_output);
  AddInputOptions(command, request);
  AddMeasuringOptions(command, *request.mutable_settings());
  command.option_defaults()->group("Options");
}

void AddEngineOptions(CLI::App& command, EngineOptions& options) {
  command.option_defaults()->group("This machine");
  AddChoice(
      command, "--backend", {"auto", "cpu", "cuda"}, "Where the pixels are worked on (default auto)", options,
      +[](EngineOptions& into, BackendChoice backend) { into.backend = backend; });
  AddOption(command, "--device", "N", "Which GPU, from 0",
            Parsed(CountFrom(0, kMostThreads), [&](int device) { options.device = device; }));
  AddOption(command, "--threads", "N", "Default: the cores that this process may use",
            Parsed(CountFrom(1, kMostThreads), [&](int threads) { options.threads = threads; }));
  AddOption(command, "--memory", "SIZE", "Such as 8G. Default: what this process may use",
            Parsed(ParseBytes, [&](uint64_t bytes) { options.memory_bytes = bytes; }));
  command.option_defaults()->group("Options");
}

void AddJsonFlag(CLI::App& command, bool& json) {
  command.add_flag_callback("--json", [&] { json = true; }, "Print the results as one JSON document");
}

}  // namespace swellgrid
