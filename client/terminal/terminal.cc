#include "client/terminal/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "core/base/json.h"
#include "core/base/unicode.h"

namespace swellgrid {
namespace {

bool SteersTerminal(Character character) {
  const char32_t code = character.code;
  // Line and paragraph separators, and the marks that turn the direction of the text after them.
  return !character.valid || IsControl(code) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const Character next = TakeCharacter(text);
    if (!SteersTerminal(next)) {
      printable += next.bytes;
    } else if (next.bytes.size() == 1) {
      printable += fmt::format("\\x{:02x}", static_cast<uint8_t>(next.bytes.front()));
    } else {
      printable += fmt::format("\\u{:04x}", static_cast<uint32_t>(next.code));
    }
  }
  return printable;
}

int ColumnsOf(std::string_view text) {
  int columns = 0;
  while (!text.empty()) columns += ColumnsOf(TakeCharacter(text));
  return columns;
}

std::string CutTo(std::string_view text, int columns) {
  if (ColumnsOf(text) <= columns) return std::string(text);
  std::string cut;
  while (!text.empty()) {
    const Character next = TakeCharacter(text);
    columns -= ColumnsOf(next);
    if (columns < 1) break;
    cut += next.bytes;
  }
  return cut + "…";
}

std::string Wrapped(std::string_view text, int columns) {
  constexpr std::string_view kIndent = "    ";
  std::string lines;
  int used = 0;
  while (!text.empty()) {
    // With the spaces before it.
    std::string_view word = text.substr(0, text.find(' ', text.find_first_not_of(' ')));
    text.remove_prefix(word.size());
    if (columns > 0 && used > 0 && used + ColumnsOf(word) >= columns) {
      lines += fmt::format("\n{}", kIndent);
      used = kIndent.size();
      word.remove_prefix(1);
    }
    lines += word;
    used += ColumnsOf(word);
  }
  return lines + "\n";
}

int TerminalWidth(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb"))
    return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void Print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void PrintJson(const Json& document) {
  Print(document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n");
}

void PrintError(std::string_view message) {
  std::fputs(fmt::format("swellgrid: {}\n", Printable(message)).c_str(), stderr);
}

ExitStatus Fail(const absl::Status& error, ExitStatus status, bool json) {
  PrintError(Message(error));
  if (json) PrintJson({{"exit_status", static_cast<int>(status)}, {"error", Message(error)}});
  return status;
}

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string BytesText(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = bytes / 1024.0;
  const char* unit = "KMGTPE";
  for (; amount >= 999.5; ++unit) amount /= 1024;
  return fmt::format("{:.{}f} {}iB", amount, amount < 9.95 ? 1 : 0, *unit);
}

std::string DurationText(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.{}f} s", seconds, seconds < 0.095 ? 2 : 1);
  const int64_t whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string ShortPath(std::string_view path) {
  std::error_code unknown;
  const std::string here = std::filesystem::current_path(unknown).string() + "/";
  return std::string(!unknown && path.starts_with(here) ? path.substr(here.size()) : path);
}

TerminalTable::TerminalTable(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_.front().push_back(column.title);
}

void TerminalTable::Add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = Printable(cell);
  rows_.push_back(std::move(cells));
}

std::string TerminalTable::Text(std::string_view indent) const {
  std::vector<int> widths(columns_.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    for (size_t row = 1; row < rows_.size(); ++row)
      widths[column] = std::max(widths[column], ColumnsOf(rows_[row][column]));
    if (widths[column] > 0 || rows_.size() == 1)
      widths[column] = std::max(widths[column], ColumnsOf(columns_[column].title));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent);
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string gap(widths[column] - ColumnsOf(row[column]), ' ');
      line += (columns_[column].right_aligned ? gap + row[column] : row[column] + gap) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + "\n";
  }
  return text;
}

}  // namespace swellgrid
