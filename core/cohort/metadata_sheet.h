// The lab's own sheet of animals, groups and slices, and how its rows join our events.

#ifndef SWELLGRID_CORE_COHORT_METADATA_SHEET_H_
#define SWELLGRID_CORE_COHORT_METADATA_SHEET_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

struct MetadataSheet {
  struct Row {
    // In the file, from 1.
    int line = 0;
    std::string project;
    // Empty for all the project's events.
    std::string event;
    // One for each column.
    std::vector<std::string> values;
  };

  // Less those of the project and the event.
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

// Reads a CSV file as people save it. docs/report.md lists what it may hold.
absl::StatusOr<MetadataSheet> ReadMetadataSheet(std::string_view bytes);

// What a row may call a project and its events.
struct ProjectNames {
  struct EventNames {
    std::string id;
    std::string label;
  };

  // Empty for a project that is gone, which no row matches.
  std::string path;
  std::vector<EventNames> events;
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

// It is an error if a row fits several projects, or if two rows say different things of the same one.
absl::StatusOr<JoinedMetadata> Join(const MetadataSheet& sheet, std::span<const ProjectNames> projects);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_METADATA_SHEET_H_
