#include <fmt/format.h>

#include "absl/strings/str_replace.h"
#include "client/options/manual.h"

namespace swellgrid {
namespace {

// What is offered in place of an option's value.
struct Offer {
  std::string bash;
  std::string zsh;
};

Offer OfferFor(const std::string& value_name) {
  if (value_name == "DIR") return {"compopt -o dirnames", "_files -/"};
  if (value_name == "FILE" || value_name == "INPUT") return {"compopt -o default", "_files"};
  if (value_name.find('|') == std::string::npos) return {":", " "};
  const std::string choices = absl::StrReplaceAll(value_name, {{"X|", ""}, {"N|", ""}, {"|", " "}});
  return {fmt::format("words='{}'", choices), fmt::format("({})", choices)};
}

// Patterns for "COMMAND,PREVIOUS WORD,THIS WORD", the first of which to match decides.
std::string BashCases(const Command& command) {
  std::string cases, otherwise = ":";
  std::vector<std::string> names, subcommands;
  for (const Option& option : command.options) {
    if (option.names.empty()) otherwise = OfferFor(option.value_name).bash;
    for (const std::string& name : NamesOf(option)) {
      names.push_back(name);
      if (option.value_name.empty()) continue;
      cases += fmt::format("    '{},{},'*) {} ;;\n", command.words, name, OfferFor(option.value_name).bash);
    }
  }
  subcommands.reserve(command.subcommands.size());
  for (const Command& subcommand : command.subcommands) subcommands.push_back(subcommand.name());
  if (!subcommands.empty()) otherwise = fmt::format("words='{}'", fmt::join(subcommands, " "));
  return cases + fmt::format("    '{0},'*,-*) words='{1}' ;;\n    '{0},'*) {2} ;;\n", command.words,
                             fmt::join(names, " "), otherwise);
}

// For use between single quotes, in a specification of `_arguments`.
std::string ZshText(const std::string& text) {
  return absl::StrReplaceAll(
      text,
      {{"'", "'\\''"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}, {"$", "\\$"}, {"`", "\\`"}, {"\n", " "}});
}

std::string ZshFunction(const Command& command) {
  const std::string function = "_" + absl::StrReplaceAll(command.words, {{" ", "_"}});
  std::string text =
      function + "() {\n  local context state state_descr line\n  local -A opt_args\n  _arguments";
  for (const Option& option : command.options) {
    const std::string value = option.value_name.empty() ? ""
                                                        : fmt::format(":{}:{}", ZshText(option.value_name),
                                                                      OfferFor(option.value_name).zsh);
    if (option.names.empty()) text += fmt::format(" \\\n    '{}{}'", option.repeats() ? "*" : "", value);
    for (const std::string& name : NamesOf(option)) {
      const bool takes_equals = !value.empty() && name.starts_with("--");
      text +=
          fmt::format(" \\\n    '*{}{}[{}]{}'", name, takes_equals ? "=" : "", ZshText(option.help), value);
    }
  }
  if (command.subcommands.empty()) return text + "\n}\n\n";
  text += " \\\n    ': :->command' '*:: :->rest' && return\n  local commands=(\n";
  for (const Command& subcommand : command.subcommands)
    text += fmt::format("    '{}:{}'\n", subcommand.name(), ZshText(subcommand.summary));
  return text + fmt::format(R"(  )
  case $state in
    command) _describe command commands ;;
    rest) (($+functions[{0}_$line[1]])) && {0}_$line[1] ;;
  esac
}}

)",
                            function);
}

}  // namespace

std::string BashCompletion(const Command& program) {
  std::vector<std::string> commands;
  std::string cases;
  for (const Command& command : ShownCommands(program)) {
    commands.push_back("'" + command.words + "'");
    cases += BashCases(command);
  }
  return fmt::format(R"(# shellcheck shell=bash
_swellgrid() {{
  local command=swellgrid previous=$3 typed words=
  for typed in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $typed" in
      {}) command+=" $typed" ;;
    esac
  done
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case "$command,$previous,$2" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -F _swellgrid swellgrid
)",
                     fmt::join(commands, " | "), cases);
}

std::string ZshCompletion(const Command& program) {
  std::string script = "#compdef swellgrid\n\n";
  for (const Command& command : ShownCommands(program)) script += ZshFunction(command);
  return script + "_swellgrid \"$@\"\n";
}

}  // namespace swellgrid
