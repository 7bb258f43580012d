// Columns that together name a project: a date and a slice's number for `2026-03-02/slice1.swell`.

#ifndef SWELLGRID_CORE_COHORT_SHEET_PATH_COLUMNS_H_
#define SWELLGRID_CORE_COHORT_SHEET_PATH_COLUMNS_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

// A name's depth in a path is the number of slashes before it.
struct ProjectPaths {
  ProjectPaths(std::vector<std::string> paths, std::string_view sheet_path);

  std::vector<std::string> all;
  // Every path has the same folders above this depth.
  int own_depth = 0;
  // Those above this depth hold the sheet too.
  int sheet_depth = 0;
  // Whether the sheet's own folder is one of them.
  bool below_sheet = false;
};

// A column whose values are parts of the projects' paths.
struct PathColumn {
  std::string heading;
  // By row.
  std::vector<std::string> cells;
  // Of the outermost folder that it is held against.
  int depth = 0;
  bool holds_dates = false;
  // For each value, the paths that have it.
  std::map<std::string, std::set<size_t>> paths_with;

  bool FitsAnyPath() const;
  bool NamesAnimalOrDay() const;
};

// Nothing unless most paths have something of the form of these cells. The form decides, not the values: if
// the paths have dates, a column of other dates must keep its rows from matching by their slices alone.
// Of the folders that all paths share, it looks no further up than the nearest that has the form.
// It is an error if its dates fit the paths both as day/month and as month/day.
absl::StatusOr<std::optional<PathColumn>> AsPathColumn(const std::string& heading,
                                                       std::vector<std::string> cells,
                                                       const ProjectPaths& paths);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_PATH_COLUMNS_H_
