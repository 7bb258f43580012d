// The values that the lab's sheet gives each project and event.

#ifndef SWELLGRID_CORE_COHORT_SHEET_METADATA_JOIN_H_
#define SWELLGRID_CORE_COHORT_SHEET_METADATA_JOIN_H_

#include <span>
#include <string>
#include <vector>

#include "core/cohort/sheet/metadata_sheet.h"

namespace swellgrid {

// What a row may call a project and its events.
struct ProjectNames {
  struct EventNames {
    std::string id;
    std::string label;
  };

  // Empty for a project that no row is to match.
  std::string path;
  std::vector<EventNames> events;
  // False for a recording whose waves are still to be found. A row for any event then counts as matched.
  bool events_known = true;
};

struct JoinedMetadata {
  struct Project {
    // One for each column, for the project as a whole and for each of its events.
    std::vector<std::string> values;
    std::vector<std::vector<std::string>> event_values;
  };

  std::vector<std::string> columns;
  std::vector<Project> projects;
  // They name the rows that match nothing, and the projects that no row matches.
  std::vector<std::string> notices;
};

// It is an error if a row does not tell several projects apart, if two rows say different things of the same
// one, or if no row matches any project.
absl::StatusOr<JoinedMetadata> Join(const MetadataSheet& sheet, std::span<const ProjectNames> projects);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_SHEET_METADATA_JOIN_H_
