// The only file that includes CLI11, which is slow to compile. It knows no option by name, so a new one does
// not rebuild it.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/options/command.h"
#include "core/base/file_system.h"

namespace swellgrid {
namespace {

// What one line of a `--config` file sets, by CLI11's reader. That would end a value at any `#`, even between
// quotes, and take `[::]:7370` for a list, so it is told of neither unless the line is a list of paths.
absl::StatusOr<std::vector<CLI::ConfigItem>> ItemsIn(std::string line) {
  if (line.starts_with('#') || line.starts_with(';')) line.clear();
  const size_t start = std::min(line.find_first_not_of(" \t", line.find('=') + 1), line.size());
  size_t end = std::min(line.find(" #"), line.find("\t#"));
  if (line[start] == '"' || line[start] == '\'') {
    end = line.find(line[start], start + 1);
    if (end == std::string::npos) return BadInput("its quote is not closed");
    const size_t rest = line.find_first_not_of(" \t", ++end);
    if (rest != std::string::npos && line[rest] != '#')
      return BadInput("it takes one value; repeat the line for more");
  } else if (line.substr(start).starts_with("#SBATCH")) {
    end = line.size();
  }
  line = line.substr(0, end);
  CLI::ConfigBase reader;
  reader.comment('\n');
  if (line.find('[') != start || line.find('/') == std::string::npos) reader.arrayBounds('\n', '\n');
  std::istringstream text(line);
  return reader.from_config(text);
}

// Takes the lines of a `--config` file, except those of options that the command line gave.
class ConfigFile {
 public:
  ConfigFile(const Command& command, const CLI::App& parsed, Path path)
      : command_(command), parsed_(parsed), path_(std::move(path)) {}

  absl::Status Take() {
    SG_ASSIGN_OR_RETURN(std::string text, LocalFileSystem().ReadFile(path_));
    if (text.find('\0') != std::string::npos) return BadInput("{}: it is not UTF-8 text", path_.string());
    // Editors add a byte order mark, and web pages no-break spaces.
    absl::StrReplaceAll({{"\uFEFF", ""}, {"\u00A0", " "}, {"\r\n", "\n"}, {"\r", "\n"}}, &text);
    int number = 0;
    for (const absl::string_view line : absl::StrSplit(text, '\n')) {
      SG_RETURN_IF_ERROR(Within(fmt::format("{}: line {}", path_.string(), ++number),
                                TakeLine(std::string(absl::StripAsciiWhitespace(line)))));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status TakeLine(const std::string& line) {
    SG_ASSIGN_OR_RETURN(const std::vector<CLI::ConfigItem> items, ItemsIn(line));
    for (const CLI::ConfigItem& item : items) {
      // A heading, such as `[coordinator]`.
      if (item.inputs.empty() && item.parents == std::vector{command_.name()}) continue;
      std::string name = absl::StrReplaceAll(absl::AsciiStrToLower(item.fullname()), {{"_", "-"}});
      if (name.starts_with("--")) name.erase(0, 2);
      const auto option = std::ranges::find(command_.options, "--" + name, &Option::names);
      if (option == command_.options.end() || name == "config" ||
          (!option->value_name.empty() && line.find('=') == std::string::npos)) {
        return BadInput("\"{}\" is not of the form name = value, with a name from `{} --help`", line,
                        command_.words);
      }
      for (const std::string& value : item.inputs) SG_RETURN_IF_ERROR(Within(name, TakeOne(*option, value)));
    }
    return absl::OkStatus();
  }

  absl::Status TakeOne(const Option& option, const std::string& value) {
    if (!option.repeats() && first_values_.try_emplace(&option, value).first->second != value)
      return BadInput("an earlier line gives it another value");
    if (parsed_.count(option.names) > 0) return absl::OkStatus();
    if (option.value_name.empty()) {
      bool wanted = false;
      if (!absl::SimpleAtob(value, &wanted)) return BadInput("\"{}\" is neither yes nor no", value);
      return wanted ? option.take("") : absl::OkStatus();
    }
    const bool is_path = option.value_name == "DIR" || option.value_name == "FILE";
    return option.take(is_path && !value.empty() && value[0] != '~' ? (path_.parent_path() / value).string()
                                                                    : value);
  }

  const Command& command_;
  const CLI::App& parsed_;
  const Path path_;
  std::map<const Option*, std::string> first_values_;
};

CLI::Option* Declare(const Option& option, CLI::App& app) {
  if (option.answer) return app.set_version_flag(option.names, option.answer, option.help);
  const std::string name = option.names.empty() ? option.value_name : option.names;
  const auto take = [&option, shown = name.substr(0, name.find(','))](const std::string& value) {
    if (const absl::Status taken = option.take(value); !taken.ok())
      throw CLI::ValidationError(shown, Message(taken));
  };
  if (option.value_name.empty()) return app.add_flag_callback(name, [take] { take(""); }, option.help);
  const CLI::callback_t take_each = [take](const CLI::results_t& values) {
    std::ranges::for_each(values, take);
    return true;
  };
  CLI::Option* declared = app.add_option(name, take_each, option.help)->required(option.required());
  declared->type_name(option.names.empty() ? "" : option.value_name);
  if (option.names.empty() && option.repeats()) declared->expected(-1);
  return option.repeats() ? declared->take_all() : declared->take_last();
}

void Declare(const Command& command, CLI::App& app) {
  app.footer("Example:\n  " + command.example + "\n");
  if (command.hidden()) app.group("");
  for (const Option& option : command.options) Declare(option, app)->group(option.group);
  for (const Command& below : command.subcommands)
    Declare(below, *app.add_subcommand(below.name(), below.summary));
  app.require_subcommand(command.subcommands.empty() ? 0 : 1);
}

// The last subcommand that the arguments name.
std::pair<const Command*, const CLI::App*> Chosen(const Command& command, const CLI::App& app) {
  if (app.get_subcommands().empty()) return {&command, &app};
  const CLI::App& below = *app.get_subcommands().front();
  return Chosen(*std::ranges::find(command.subcommands, below.get_name(), &Command::name), below);
}

}  // namespace

absl::StatusOr<ExitStatus> ParseAndRun(const Command& program, int argc, const char* const* argv) {
  CLI::App app(program.summary + "\n", program.words);
  app.get_formatter()->column_width(30);
  app.get_formatter()->label("REQUIRED", "");
  Declare(program, app);
  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return ExitStatus::kRefused;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return ExitStatus::kDone;
  } catch (const CLI::ParseError& error) {
    const auto [command, parsed] = Chosen(program, app);
    // A misspelt word is the cause of whatever else is missing.
    const std::vector<std::string> unknown = parsed->remaining();
    return BadInput("{} (see `{} --help`)",
                    unknown.empty() ? error.what() : fmt::format("\"{}\" is not understood", unknown.front()),
                    command->words);
  }
  const auto [command, parsed] = Chosen(program, app);
  if (command->config != nullptr && !command->config->empty())
    SG_RETURN_IF_ERROR(ConfigFile(*command, *parsed, *command->config).Take());
  return command->action();
}

}  // namespace swellgrid
