// Columns that together name a project: a date and a slice's number for `2026-03-02/slice1.swell`.

#ifndef SWELLGRID_CORE_COHORT_SHEET_PATH_COLUMNS_H_
#define SWELLGRID_CORE_COHORT_SHEET_PATH_COLUMNS_H_

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

// A column whose values are parts of the projects' paths.
struct PathColumn {
  std::string heading;
  // By row.
  std::vector<std::string> cells;
  bool holds_dates = false;
  // For each value, the paths that have it.
  std::map<std::string, std::set<size_t>> paths_with;

  bool FitsAnyPath() const;
};

// Nothing unless most paths have something of the form of these cells. The form decides, not the values: if
// the paths have dates, a column of other dates must keep its rows from matching by their slices alone.
// It is an error if its dates fit the paths both as day/month and as month/day.
absl::StatusOr<std::optional<PathColumn>> AsPathColumn(const std::string& heading,
                                                       std::vector<std::string> cells,
                                                       std::span<const std::string> paths);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_PATH_COLUMNS_H_
