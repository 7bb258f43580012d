// Text for people. Results go to standard output; progress and errors to standard error.

#ifndef SWELLGRID_CLIENT_TERMINAL_TERMINAL_H_
#define SWELLGRID_CLIENT_TERMINAL_TERMINAL_H_

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "client/terminal/exit_status.h"
#include "core/base/json_fwd.h"
#include "core/base/status.h"

namespace swellgrid {

// `text` with control characters, changes of direction and bytes that are not UTF-8 spelt out, such as
// `\x1b`. Whatever comes from a project, a file name or the network passes through here.
std::string Printable(std::string_view text);

// How wide printable text is on a terminal, and the same text cut to that width, with `…` where it was cut.
int ColumnsOf(std::string_view text);
std::string CutTo(std::string_view text, int columns);
// As whole lines, broken at spaces to fit `columns`; those after the first are indented. With 0 it stays one
// line.
std::string Wrapped(std::string_view text, int columns);

// In columns; 0 for a pipe, a file or a terminal that cannot redraw a line.
int TerminalWidth(std::FILE* stream);

// To standard output, as it is.
void Print(std::string_view text);
// As one document, with nothing in it that a terminal would obey.
void PrintJson(const Json& document);
// `swellgrid: <message>`, made printable.
void PrintError(std::string_view message);
// Prints the error, with `json` also as the document {"exit_status": …, "error": …}, and returns `status`.
ExitStatus Fail(const absl::Status& error, ExitStatus status, bool json = false);

// `1 event`, `3 events`.
std::string Counted(int64_t count, std::string_view noun);
// `812 B`, `3.4 GiB`.
std::string BytesText(uint64_t bytes);
// `0.4 s`, `12 s`, `3 min 20 s`, `2 h 5 min`.
std::string DurationText(double seconds);
// Below the working folder, relative to it.
std::string ShortPath(std::string_view path);

// Rows with their columns lined up. A column whose cells are all empty is left out.
class TerminalTable {
 public:
  struct Column {
    std::string title;
    bool right_aligned = false;
  };

  explicit TerminalTable(std::vector<Column> columns);

  // Cells are made printable.
  void Add(std::vector<std::string> cells);
  // Each line starts with `indent`.
  std::string Text(std::string_view indent = "") const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_TERMINAL_TERMINAL_H_
