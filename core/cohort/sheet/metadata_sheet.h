// The lab's own sheet of animals, groups and slices.

#ifndef SWELLGRID_CORE_COHORT_SHEET_METADATA_SHEET_H_
#define SWELLGRID_CORE_COHORT_SHEET_METADATA_SHEET_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

inline constexpr size_t kMaxSheetBytes = 16 << 20;

struct MetadataSheet {
  struct Row {
    // For messages: `line 4`, or `row 4 of "March"`.
    std::string place;
    std::string project;
    // Empty for all the project's events.
    std::string event;
    // One for each column. In a column of numbers, each is in its shortest form with a decimal point.
    std::vector<std::string> values;
  };

  // Where it lies. ReadMetadataSheet leaves it empty.
  std::string path;
  // Empty if no column names the project by itself.
  std::string project_heading;
  std::string event_heading;
  // Less those of the project and the event.
  std::vector<std::string> columns;
  std::vector<Row> rows;
  std::vector<std::string> notices;

  std::vector<std::string> ValuesIn(size_t column) const;
};

// Reads a workbook or a CSV file as people save it. docs/inputs/sheet.md lists what it may hold.
absl::StatusOr<MetadataSheet> ReadMetadataSheet(std::string_view bytes);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_METADATA_SHEET_H_
