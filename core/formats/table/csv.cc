#include "core/formats/table/csv.h"

#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

#include "core/formats/table/row_text.h"
#include "core/formats/zip/memory_file.h"

namespace swellgrid {
namespace {

std::string CsvCell(std::string_view text) {
  const bool quoted = text.find_first_of(",\"\r\n") != std::string_view::npos;
  std::string out = quoted ? "\"" : "";
  if (!text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
  return out;
}

void AppendRow(const Table::Row& row, RowText& out) {
  for (const Cell& cell : row) {
    if (&cell != row.data()) out.Add(",");
    if (const auto* text = std::get_if<std::string>(&cell)) out.Add(CsvCell(*text));
    if (IsNumber(cell)) out.AddNumber(cell);
  }
  out.Add("\r\n");
}

}  // namespace

bool IsNumber(const Cell& cell) {
  const auto* value = std::get_if<double>(&cell);
  return value != nullptr ? std::isfinite(*value) : std::holds_alternative<int64_t>(cell);
}

void AppendNumber(const Cell& cell, std::string& out) {
  std::array<char, 32> digits;
  const auto* value = std::get_if<double>(&cell);
  // Adding zero turns -0 into 0. A whole number is a count to its readers, so 100000 must not become 1e+05.
  const std::to_chars_result written =
      value == nullptr ? std::to_chars(digits.begin(), digits.end(), std::get<int64_t>(cell))
      : std::abs(*value) >= 1 && std::abs(*value) < 1e15
          ? std::to_chars(digits.begin(), digits.end(), *value, std::chars_format::fixed)
          : std::to_chars(digits.begin(), digits.end(), *value + 0.0);
  out.append(digits.data(), written.ptr);
}

Table TableOf(std::vector<std::string> columns, std::vector<Table::Row> rows) {
  return {std::move(columns), [rows = std::move(rows)](const Table::TakeRow& take) {
            for (const Table::Row& row : rows) take(row);
          }};
}

absl::Status WriteCsv(const Table& table, OutputFile& file) {
  constexpr size_t kPieceBytes = 256 << 10;
  RowText out;
  absl::Status written;
  AppendRow({table.columns.begin(), table.columns.end()}, out);
  table.for_each_row([&](const Table::Row& row) {
    AppendRow(row, out);
    if (out.text().size() < kPieceBytes) return;
    if (written.ok()) written = file.Append(AsBytes(out.text()));
    out.Clear();
  });
  return written.ok() ? file.Append(AsBytes(out.text())) : written;
}

std::string CsvText(const Table& table) {
  MemoryFile file;
  WriteCsv(table, file).IgnoreError();  // Memory takes all.
  return std::move(file.contents());
}

}  // namespace swellgrid
