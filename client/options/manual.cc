#include "client/options/manual.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/version.h"

namespace swellgrid {
namespace {

constexpr std::string_view kClosingSections = R"(.SH EXIT STATUS
.TP
0
Every selected event is done or up to date.
.TP
1
Some event or project failed; the others are complete.
.TP
2
Refused before any work, with nothing written.
.TP
3
The coordinator cannot be reached, or denies access.
.SH SEE ALSO
The full manual is installed in
.IR share/doc/swellgrid ,
beside the folder
.I bin
that holds the program.
)";

// The mark of no width keeps a leading dot from being a request.
std::string Roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(
                     text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"~", "\\(ti"}, {"\n", " "}});
}

std::string Synopsis(const Command& command) {
  std::string text = fmt::format("\\fB{}\\fR [\\fIOPTION\\fR...]", command.words);
  for (const Option& option : command.options) {
    const std::string value =
        fmt::format("\\fI{}\\fR{}", Roff(option.value_name), option.repeats() ? "..." : "");
    if (option.names.empty()) {
      text += option.required() ? " " + value : " [" + value + "]";
    } else if (option.required()) {
      text += fmt::format(" \\fB{}\\fR {}", Roff(NamesOf(option).front()), value);
    }
  }
  return text + (command.subcommands.empty() ? "\n" : " \\fICOMMAND\\fR\n");
}

std::string Entry(const Option& option) {
  std::string term = fmt::format("\\fB{}\\fR", Roff(fmt::to_string(fmt::join(NamesOf(option), ", "))));
  if (!option.value_name.empty())
    term += fmt::format("{}\\fI{}\\fR", option.names.empty() ? "" : " ", Roff(option.value_name));
  return fmt::format(".TP\n{}\n{}\n", term, Roff(option.help));
}

std::string Entries(const Command& command) {
  std::vector<std::string> groups;
  for (const Option& option : command.options) {
    if (std::ranges::count(groups, option.group) == 0) groups.push_back(option.group);
  }
  std::string text;
  for (const std::string& group : groups) {
    if (group != groups.front()) text += fmt::format(".PP\n{}:\n", Roff(group));
    for (const Option& option : command.options) {
      if (option.group == group) text += Entry(option);
    }
  }
  return text + fmt::format(".PP\nExample:\n.RS\n{}\n.RE\n", Roff(command.example));
}

}  // namespace

std::vector<Command> ShownCommands(const Command& program) {
  Command shown = program;
  shown.options.insert(shown.options.begin(), {"-h,--help", "", "Print this help message and exit"});
  std::erase_if(shown.subcommands, [](const Command& below) { return below.hidden(); });
  std::vector<Command> all = {shown};
  for (const Command& below : shown.subcommands)
    std::ranges::move(ShownCommands(below), std::back_inserter(all));
  return all;
}

std::vector<std::string> NamesOf(const Option& option) {
  return absl::StrSplit(option.names, ',', absl::SkipEmpty());
}

std::string ManualPage(const Command& program) {
  const std::vector<Command> commands = ShownCommands(program);
  std::string page = fmt::format(
      ".TH SWELLGRID 1 \"\" \"swellgrid {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\nswellgrid \\- export the projects of Swell\n"
      ".SH SYNOPSIS\n{}.SH DESCRIPTION\n{}\n{}.SH COMMANDS\n",
      Version(), Synopsis(program), Roff(program.summary), Entries(commands.front()));
  for (const Command& command : std::span(commands).subspan(1)) {
    page += fmt::format(".SS {}\n{}.PP\n{}.\n{}", command.words, Synopsis(command), Roff(command.summary),
                        Entries(command));
  }
  return page.append(kClosingSections);
}

}  // namespace swellgrid
