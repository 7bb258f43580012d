// The cells of an Excel workbook (.xlsx), as text.

#ifndef SWELLGRID_CORE_FORMATS_TABLE_WORKBOOK_READER_H_
#define SWELLGRID_CORE_FORMATS_TABLE_WORKBOOK_READER_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

struct Worksheet {
  std::string name;
  // The cells that are not empty, by row (from 1, as Excel counts) and then column (from 0).
  std::map<int, std::map<int, std::string>> rows;
};

// The worksheets that are not hidden. A number has the 15 digits that Excel shows, a date reads `2026-03-02`,
// and a formula gives its saved result. Cells merged down a column each have the value of the first.
absl::StatusOr<std::vector<Worksheet>> ReadWorkbook(std::string_view bytes, size_t max_cells);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_TABLE_WORKBOOK_READER_H_
