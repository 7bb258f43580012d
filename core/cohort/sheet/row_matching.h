// Which projects each row of the lab's sheet speaks of. docs/inputs/sheet.md gives the rules.

#ifndef SWELLGRID_CORE_COHORT_SHEET_ROW_MATCHING_H_
#define SWELLGRID_CORE_COHORT_SHEET_ROW_MATCHING_H_

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cohort/sheet/metadata_sheet.h"

namespace swellgrid {

struct RowMatches {
  struct Match {
    // Indices into the paths.
    std::set<size_t> projects;
    // The cells that it was matched by, for messages.
    std::string name;
  };

  // One for each row.
  std::vector<Match> rows;
  // The headings of those cells.
  std::vector<std::string> headings;
};

// An empty path matches no row. A row has several projects only if it names their folder, animal or day; if
// it merely fails to tell them apart, that is an error.
absl::StatusOr<RowMatches> MatchRows(const MetadataSheet& sheet, std::span<const std::string> paths);

// The same for names that differ only in letter case, spaces or the direction of slashes.
std::string NameKey(std::string_view name);

// The ends of the paths, each of at least `least_parts` names and as long as it takes to tell it from the
// others.
std::vector<std::string> DistinctEnds(std::span<const std::string> paths, size_t least_parts);

// The first few, with commas between, and how many more there are.
std::string SomeOf(std::span<const std::string> names);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_ROW_MATCHING_H_
