#include "core/cohort/sheet/metadata_sheet.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <tuple>

#include "absl/strings/ascii.h"
#include "core/base/unicode.h"
#include "core/cohort/sheet/column_meanings.h"
#include "core/cohort/sheet/sheet_records.h"
#include "core/cohort/sheet/typed_values.h"

namespace swellgrid {
namespace {

// A grid from its header on.
struct HeadedTable {
  const SheetGrid* grid = nullptr;
  std::span<const SheetRecord> records;
  // How many different meanings the header has.
  size_t meanings = 0;

  const SheetRecord& header() const { return records.front(); }
  // Greater for what is likelier the header: a title may have the word `project` too, but little else.
  auto likelihood() const { return std::tuple(meanings, header().filled()); }

  std::string PlaceOf(const SheetRecord& record) const {
    return grid->worksheet.empty() ? fmt::format("line {}", record.line)
                                   : fmt::format(R"(row {} of "{}")", record.line, grid->worksheet);
  }
};

std::optional<HeadedTable> TableIn(const SheetGrid& grid) {
  std::vector<size_t> widths;
  widths.reserve(grid.records.size());
  for (const SheetRecord& record : grid.records) widths.push_back(record.filled());
  std::sort(widths.begin(), widths.end());
  std::optional<HeadedTable> best;
  for (size_t i = 0; i < grid.records.size(); ++i) {
    const SheetRecord& record = grid.records[i];
    if (record.filled() < 2 || 2 * record.filled() <= widths[widths.size() / 2]) continue;
    std::set<Meaning> meanings;
    for (const std::string& cell : record.cells) {
      if (const std::optional<Meaning> meaning = MeaningOf(cell)) meanings.insert(*meaning);
    }
    const HeadedTable table{&grid, std::span(grid.records).subspan(i), meanings.size()};
    if (!best || table.likelihood() > best->likelihood()) best = table;
    // What follows a header that is as wide as its rows is data, even if a cell says `mouse` or `file`.
    if (best->meanings > 0 && best->header().filled() == widths.back()) break;
  }
  return best;
}

// The likeliest table first, and then those of other worksheets that have the same header.
absl::StatusOr<std::vector<HeadedTable>> TablesIn(std::span<const SheetGrid> grids,
                                                  std::vector<std::string>& notices) {
  std::vector<HeadedTable> tables;
  absl::Status fault;
  for (const SheetGrid& grid : grids) {
    fault.Update(grid.fault);
    if (const std::optional<HeadedTable> table = TableIn(grid)) tables.push_back(*table);
  }
  std::sort(tables.begin(), tables.end(), [](const HeadedTable& a, const HeadedTable& b) {
    return a.likelihood() != b.likelihood() ? a.likelihood() > b.likelihood() : a.grid < b.grid;
  });
  if (tables.empty() || tables[0].meanings == 0) SG_RETURN_IF_ERROR(fault);
  if (tables.empty())
    return BadInput("no row is a header: one needs a column named \"project\" and another beside it");
  std::vector<HeadedTable> alike = {tables[0]};
  for (const HeadedTable& other : std::span(tables).subspan(1)) {
    if (other.grid->worksheet.empty()) continue;
    if (other.header().cells == tables[0].header().cells) {
      alike.push_back(other);
    } else if (other.meanings > 0) {
      notices.push_back(
          fmt::format(R"(the worksheet "{}" is not read, since its header differs from that of "{}")",
                      other.grid->worksheet, tables[0].grid->worksheet));
    }
  }
  return alike;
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

std::string CellAt(const SheetRecord& record, std::optional<size_t> column) {
  return column && *column < record.cells.size() ? record.cells[*column] : "";
}

// Writes a column of numbers in one form. Names are left alone, since animal 1.10 is not animal 1.1, and
// so is the electrode's `412,305`.
void UnifyNumbers(size_t column, MetadataSheet& sheet) {
  const std::optional<Meaning> meaning = MeaningOf(sheet.columns[column]);
  const std::vector<std::string> cells = sheet.ValuesIn(column);
  const auto may_be_number = [](const std::string& cell) { return SaysNothing(cell) || TypedNumber(cell); };
  if (meaning == Meaning::kAnimal || meaning == Meaning::kPartOfName || meaning == Meaning::kElectrode ||
      !std::all_of(cells.begin(), cells.end(), may_be_number)) {
    return;
  }
  if (const std::optional<std::string> ambiguous = AmbiguousNumber(cells)) {
    sheet.notices.push_back(fmt::format(
        R"(the sheet's column "{}" stays text, since "{}" may have decimals or thousands; write it another way)",
        sheet.columns[column], *ambiguous));
    return;
  }
  for (MetadataSheet::Row& row : sheet.rows) {
    const std::optional<double> number = TypedNumber(row.values[column]);
    if (!number) continue;
    row.values[column].clear();
    AppendNumber(*number, row.values[column]);
  }
}

}  // namespace

std::vector<std::string> MetadataSheet::ValuesIn(size_t column) const {
  std::vector<std::string> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(row.values[column]);
  return values;
}

absl::StatusOr<MetadataSheet> ReadMetadataSheet(std::string_view bytes) {
  if (bytes.size() > kMaxSheetBytes)
    return BadInput("it is larger than the limit of {} MiB", kMaxSheetBytes >> 20);
  MetadataSheet sheet;
  SG_ASSIGN_OR_RETURN(const std::vector<SheetGrid> grids, ReadSheetGrids(bytes));
  SG_ASSIGN_OR_RETURN(const std::vector<HeadedTable> tables, TablesIn(grids, sheet.notices));
  const SheetRecord& header = tables[0].header();
  const std::optional<size_t> project = ColumnMeaning(Meaning::kProject, header.cells),
                              event = ColumnMeaning(Meaning::kEvent, header.cells);
  sheet.project_heading = CellAt(header, project);
  sheet.event_heading = CellAt(header, event);

  std::set<size_t> kept;
  for (const HeadedTable& table : tables) {
    for (const SheetRecord& record : table.records) {
      for (size_t i = 0; i < record.cells.size(); ++i) {
        if (record.cells[i].empty() || i == project || i == event) continue;
        kept.insert(i);
        if (i < header.cells.size() || !table.grid->worksheet.empty()) continue;
        return BadInput(
            "line {} has more cells than the header on line {}; put quotation marks around a value that "
            "holds the separator",
            record.line, header.line);
      }
    }
  }
  for (const size_t i : kept) sheet.columns.push_back(ColumnName(CellAt(header, i), i));
  for (const HeadedTable& table : tables) {
    for (const SheetRecord& record : table.records) {
      if (record.cells == header.cells) continue;
      MetadataSheet::Row& row =
          sheet.rows.emplace_back(table.PlaceOf(record), CellAt(record, project), CellAt(record, event));
      for (const size_t i : kept) row.values.push_back(Composed(CellAt(record, i)));
    }
  }
  for (size_t column = 0; column < sheet.columns.size(); ++column) UnifyNumbers(column, sheet);
  return sheet;
}

}  // namespace swellgrid
