// Tables, and their text as CSV.

#ifndef SWELLGRID_CORE_FORMATS_TABLE_CSV_H_
#define SWELLGRID_CORE_FORMATS_TABLE_CSV_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace swellgrid {

class OutputFile;

// Empty, a count, a measurement or text. A measurement that is not finite is empty too.
using Cell = std::variant<std::monostate, int64_t, double, std::string>;

template <typename T>
Cell CellOf(const std::optional<T>& value) {
  return value ? Cell(*value) : Cell();
}

bool IsNumber(const Cell& cell);
// In the shortest form that reads back the same, whatever the locale.
void AppendNumber(const Cell& cell, std::string& out);

// Its rows are made as they are read, so that a million of them take no memory.
struct Table {
  using Row = std::vector<Cell>;
  using TakeRow = std::function<void(const Row&)>;

  std::vector<std::string> columns;
  // Hands over each row in turn. It may be called again, and from several threads at once.
  std::function<void(const TakeRow&)> for_each_row;
};

Table TableOf(std::vector<std::string> columns, std::vector<Table::Row> rows);

// RFC 4180. Text that a spreadsheet would take for a formula gets a `'` before it.
std::string CsvText(const Table& table);
// The same a piece at a time. It does not close the file.
absl::Status WriteCsv(const Table& table, OutputFile& file);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_TABLE_CSV_H_
