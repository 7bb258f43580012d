#ifndef SWELLGRID_COORDINATOR_ADMISSION_PROJECT_SEARCH_H_
#define SWELLGRID_COORDINATOR_ADMISSION_PROJECT_SEARCH_H_

#include <optional>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

struct FoundProject {
  Path path;
  // For messages.
  std::string name;
  // Below the request's output, unique in any letter case. Empty if the request names one project file or
  // recording, and no more.
  Path export_name;
  // Set for a file that is missing, or a folder that cannot be searched.
  absl::Status fault;
  // Set for a recording, with its name less any suffix.
  std::optional<v1::RecordingPlace> recording;
  std::string stem;
};

struct FoundProjects {
  std::vector<FoundProject> projects;
  // Of the pictures that were passed over.
  std::vector<std::string> notices;
};

// The projects and recordings that the request names, each once: its files in order, and those in its folders
// by name. A folder is searched for recordings if it holds no project, or with --find. The search passes over
// hidden names and our own exports. It is an error if there are none, or if one of several names is missing
// and does not end as a project's or a movie's does.
absl::StatusOr<FoundProjects> FindProjects(FileSystem& files, const v1::Request& request);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_PROJECT_SEARCH_H_
