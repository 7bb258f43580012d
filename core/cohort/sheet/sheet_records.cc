#include "core/cohort/sheet/sheet_records.h"

#include "absl/strings/str_replace.h"
#include "core/base/unicode.h"
#include "core/formats/table/workbook_reader.h"

namespace swellgrid {
namespace {

constexpr size_t kMaxColumns = 1000;
constexpr size_t kMaxCells = 4'000'000;

absl::Status CheckCellCount(size_t rows, size_t columns) {
  return rows * columns > kMaxCells
             ? BadInput("its rows times its columns pass the limit of {} cells", kMaxCells)
             : absl::OkStatus();
}

// As UTF-8, with `\n` for every line ending and a plain space for a non-breaking one. A spreadsheet's
// "Unicode text" says by its mark that it is UTF-16.
absl::StatusOr<std::string> TextOf(std::string_view bytes) {
  std::string text = absl::StrReplaceAll(ToUtf8(std::string(bytes), EncodingOf(bytes)),
                                         {{"\r\n", "\n"}, {"\r", "\n"}, {"\uFEFF", ""}, {"\u00A0", " "}});
  const std::string_view sound =
      std::string_view(text).substr(0, std::min(ValidLength(text), text.find('\0')));
  if (sound.size() == text.size()) return text;
  return BadInput("line {} is not UTF-8 text; save it as \"CSV UTF-8\"", 1 + std::ranges::count(sound, '\n'));
}

// The records that have anything in them, with their cells trimmed.
class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  absl::StatusOr<std::vector<SheetRecord>> All() {
    std::vector<SheetRecord> records;
    size_t widest = 0;
    while (!rest_.empty()) {
      SheetRecord record{line_};
      do {
        SG_ASSIGN_OR_RETURN(const std::string cell, NextCell());
        // Spreadsheets pad rows with empty cells, up to 16,384.
        if (record.cells.size() < kMaxColumns)
          record.cells.emplace_back(Trimmed(cell));
        else if (!Trimmed(cell).empty())
          return BadInput("line {} has more than {} columns", record.line, kMaxColumns);
      } while (Skip(delimiter_));
      line_ += Skip('\n') ? 1 : 0;
      if (record.filled() == 0) continue;
      widest = std::max(widest, record.cells.size());
      records.push_back(std::move(record));
      SG_RETURN_IF_ERROR(CheckCellCount(records.size(), widest));
    }
    return records;
  }

 private:
  bool Skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view TakeUpTo(size_t end) {
    const std::string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    line_ += std::count(taken.begin(), taken.end(), '\n');
    return taken;
  }

  absl::StatusOr<std::string> NextCell() {
    TakeUpTo(rest_.find_first_not_of(' '));
    std::string cell;
    const int opened_on = line_;
    for (bool quoted = Skip('"'); quoted;) {
      cell += TakeUpTo(rest_.find('"'));
      if (!Skip('"')) return BadInput("line {} opens a quotation mark that is never closed", opened_on);
      quoted = Skip('"');
      if (quoted) cell += '"';
    }
    const bool spans_lines = line_ != opened_on;
    const std::string_view tail = TakeUpTo(rest_.find_first_of(std::string{delimiter_, '\n'}));
    // Or a stray mark would swallow the rows up to the next one.
    if (spans_lines && !Trimmed(tail).empty())
      return BadInput("line {} opens a quotation mark that is never closed", opened_on);
    return cell.append(tail);
  }

  std::string_view rest_;
  const char delimiter_;
  int line_ = 1;
};

absl::StatusOr<std::vector<SheetGrid>> WorkbookGrids(std::string_view bytes) {
  SG_ASSIGN_OR_RETURN(const std::vector<Worksheet> worksheets, ReadWorkbook(bytes, kMaxCells));
  std::vector<SheetGrid> grids;
  size_t rows = 0, widest = 0;
  for (const Worksheet& worksheet : worksheets) {
    SheetGrid& grid = grids.emplace_back(worksheet.name);
    for (const auto& [line, cells] : worksheet.rows) {
      SheetRecord record{line, std::vector<std::string>(cells.rbegin()->first + 1)};
      if (record.cells.size() > kMaxColumns)
        return BadInput(R"(row {} of "{}" has more than {} columns)", line, worksheet.name, kMaxColumns);
      widest = std::max(widest, record.cells.size());
      SG_RETURN_IF_ERROR(CheckCellCount(++rows, widest));
      for (const auto& [column, text] : cells)
        record.cells[column] = Trimmed(absl::StrReplaceAll(text, {{"\u00A0", " "}}));
      if (record.filled() > 0) grid.records.push_back(std::move(record));
    }
  }
  return grids;
}

}  // namespace

absl::StatusOr<std::vector<SheetGrid>> ReadSheetGrids(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4")) return WorkbookGrids(bytes);
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    return BadInput("it is an .xls workbook, or one with a password; save it as .xlsx, with none");
  SG_ASSIGN_OR_RETURN(const std::string text, TextOf(bytes));
  std::vector<SheetGrid> grids;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    if (text.find(delimiter) == std::string::npos) continue;
    absl::StatusOr<std::vector<SheetRecord>> records = RecordReader(text, delimiter).All();
    SheetGrid& grid = grids.emplace_back(SheetGrid{.fault = records.status()});
    if (records.ok()) grid.records = *std::move(records);
  }
  return grids;
}

}  // namespace swellgrid
