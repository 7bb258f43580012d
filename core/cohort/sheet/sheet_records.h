// A sheet's file as rows of text, before any of them is known to be the header.

#ifndef SWELLGRID_CORE_COHORT_SHEET_SHEET_RECORDS_H_
#define SWELLGRID_CORE_COHORT_SHEET_SHEET_RECORDS_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

// A row that has something in it, with its cells trimmed.
struct SheetRecord {
  // From 1.
  int line = 0;
  std::vector<std::string> cells;

  size_t filled() const { return cells.size() - std::count(cells.begin(), cells.end(), ""); }
};

struct SheetGrid {
  // Empty for a text file.
  std::string worksheet;
  std::vector<SheetRecord> records;
  // Why the text could not be read with this grid's separator. It then has no records.
  absl::Status fault;
};

// One for each worksheet of a workbook. For text, one for each separator that it may have.
absl::StatusOr<std::vector<SheetGrid>> ReadSheetGrids(std::string_view bytes);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_SHEET_RECORDS_H_
