// Excel workbooks of plain tables.
//
// libxlsxwriter 1.1.4 would write them too, but only by way of temporary files and to a path of its own, with
// numbers cut to 16 digits.

#ifndef SWELLGRID_CORE_FORMATS_TABLE_WORKBOOK_H_
#define SWELLGRID_CORE_FORMATS_TABLE_WORKBOOK_H_

#include <span>
#include <string>

#include "core/base/status.h"
#include "core/formats/table/csv.h"

namespace swellgrid {

// Excel's limits.
inline constexpr int kMaxSheetRows = 1'048'576;
inline constexpr int kMaxCellLength = 32'767;

struct Sheet {
  // At most 27 plain characters.
  std::string name;
  Table table;
};

// An .xlsx file, the same bytes for the same sheets. No cell is a formula, and longer text than a cell holds
// is cut. A table with more than `max_rows`, its header included, goes on in sheets named `<name> 2`, `<name>
// 3`…
absl::StatusOr<std::string> WorkbookFile(std::span<const Sheet> sheets, int max_rows = kMaxSheetRows);
// The same without a second copy in memory. It does not close the file.
absl::Status WriteWorkbook(std::span<const Sheet> sheets, OutputFile& file, int max_rows = kMaxSheetRows);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_TABLE_WORKBOOK_H_
