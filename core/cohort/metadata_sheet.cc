#include "core/cohort/metadata_sheet.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/buffer.h"
#include "core/base/unicode.h"
#include "core/project/safe_name.h"

namespace swellgrid {
namespace {

constexpr size_t kMaxSheetBytes = 16 << 20;
constexpr size_t kMaxColumns = 1000;
constexpr size_t kMaxCells = 4'000'000;

// What a header may call the two columns, in lower case and with only its letters; the likeliest first.
constexpr std::array kProjectHeaders = {"project",  "projectname", "projectfile", "projectfilename",
                                        "projects", "swellfile",   "file",        "filename",
                                        "recording"};
constexpr std::array kEventHeaders = {"eventlabel", "event", "eventname", "eventid", "label"};

struct Record {
  int line = 0;
  std::vector<std::string> cells;

  size_t filled() const { return cells.size() - std::count(cells.begin(), cells.end(), ""); }
};

// As UTF-8, with `\n` for every line ending and a plain space for a non-breaking one. A spreadsheet's
// "Unicode text" says by its mark that it is UTF-16.
absl::StatusOr<std::string> TextOf(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    return BadInput("it is a workbook; save it as \"CSV UTF-8\"");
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

  absl::StatusOr<std::vector<Record>> All() {
    std::vector<Record> records;
    size_t widest = 0;
    while (!rest_.empty()) {
      Record record{line_};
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
      if (records.size() * widest > kMaxCells)
        return BadInput("its rows times its columns pass the limit of {} cells", kMaxCells);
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

std::string LettersOf(const std::string& name) {
  std::string letters = absl::AsciiStrToLower(name);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalnum(c); });
  return letters;
}

std::optional<size_t> ColumnNamed(const Record& header, std::span<const char* const> names) {
  for (const char* name : names) {
    for (size_t i = 0; i < header.cells.size(); ++i) {
      if (LettersOf(header.cells[i]) == name) return i;
    }
  }
  return std::nullopt;
}

// The records from the header on, or none. A title may hold the word `project` too, but is narrower than the
// table.
std::vector<Record> FromHeader(std::vector<Record> records) {
  std::vector<size_t> widths;
  widths.reserve(records.size());
  for (const Record& record : records) widths.push_back(record.filled());
  std::sort(widths.begin(), widths.end());
  const auto is_header = [&](const Record& record) {
    return record.filled() >= 2 && 2 * record.filled() > widths[widths.size() / 2] &&
           ColumnNamed(record, kProjectHeaders);
  };
  records.erase(records.begin(), std::find_if(records.begin(), records.end(), is_header));
  return records;
}

// By the delimiter that finds a header first.
absl::StatusOr<std::vector<Record>> TableIn(std::string_view text) {
  std::vector<Record> table;
  absl::Status fault =
      BadInput("no row is a header: one needs a column named \"project\" and another beside it");
  for (const char delimiter : {',', ';', '\t', '|'}) {
    if (text.find(delimiter) == std::string_view::npos) continue;
    absl::StatusOr<std::vector<Record>> records = RecordReader(text, delimiter).All();
    if (!records.ok()) fault = records.status();
    std::vector<Record> found = FromHeader(std::move(records).value_or(std::vector<Record>()));
    if (!found.empty() && (table.empty() || found[0].line < table[0].line)) table = std::move(found);
  }
  if (table.empty()) return fault;
  return table;
}

// `Animal` and `ANIMAL` are `animal`, but in `pH` and `K (mM)` the case has a meaning.
std::string ColumnName(const std::string& typed, size_t index) {
  if (typed.empty()) return fmt::format("column_{}", index + 1);
  for (size_t i = 0; i < typed.size(); ++i) {
    const bool plain = absl::ascii_isalpha(typed[i]) || typed[i] == ' ' || typed[i] == '_';
    if (!plain || (i > 0 && absl::ascii_islower(typed[i - 1]) && absl::ascii_isupper(typed[i])))
      return Composed(typed);
  }
  return absl::AsciiStrToLower(typed);
}

}  // namespace

absl::StatusOr<MetadataSheet> ReadMetadataSheet(std::string_view bytes) {
  if (bytes.size() > kMaxSheetBytes)
    return BadInput("it is larger than the limit of {} MiB", kMaxSheetBytes >> 20);
  SG_ASSIGN_OR_RETURN(const std::string text, TextOf(bytes));
  SG_ASSIGN_OR_RETURN(const std::vector<Record> table, TableIn(text));
  const Record& header = table.front();
  const size_t width = header.cells.size(), project = *ColumnNamed(header, kProjectHeaders);
  const size_t event = ColumnNamed(header, kEventHeaders).value_or(kMaxColumns);
  const auto cell = [](const Record& record, size_t i) {
    return i < record.cells.size() ? record.cells[i] : "";
  };

  MetadataSheet sheet;
  std::vector<size_t> kept;
  for (size_t i = 0; i < width; ++i) {
    const bool used = std::any_of(table.begin(), table.end(),
                                  [&](const Record& record) { return !cell(record, i).empty(); });
    if (!used || i == project || i == event) continue;
    kept.push_back(i);
    sheet.columns.push_back(ColumnName(header.cells[i], i));
  }
  for (const Record& record : std::span(table).subspan(1)) {
    if (record.cells == header.cells) continue;
    for (size_t i = width; i < record.cells.size(); ++i) {
      if (record.cells[i].empty()) continue;
      return BadInput(
          "line {} has more cells than the header on line {}; put quotation marks around a value that holds "
          "the separator",
          record.line, header.line);
    }
    MetadataSheet::Row& row =
        sheet.rows.emplace_back(record.line, cell(record, project), cell(record, event));
    for (const size_t i : kept) row.values.push_back(Composed(cell(record, i)));
  }
  return sheet;
}

}  // namespace swellgrid
