// Whether a folder may take a project's export.

#ifndef SWELLGRID_COORDINATOR_ADMISSION_EXPORT_TARGET_H_
#define SWELLGRID_COORDINATOR_ADMISSION_EXPORT_TARGET_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/file_system.h"
#include "core/project/project.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// With only its paths filled in.
v1::ProjectIdentity IdentityByPath(const v1::ProjectPlan& plan);
// `plan` has its paths, frames and events.
v1::ProjectIdentity IdentityOf(const Project& project, const v1::ProjectPlan& plan);

// Refuses a folder that is locked, or that holds the export of another project or another program. Otherwise
// it notes in `plan` what the folder's record says, and which of its folders no longer have an event.
absl::Status AdmitTarget(FileSystem& files, v1::ProjectPlan& plan);

// The names of the export's event folders that none of the plan's events has, in order.
std::vector<std::string> FoldersWithoutEvent(FileSystem& files, const v1::ProjectPlan& plan);
void NoteFoldersWithoutEvent(FileSystem& files, v1::ProjectPlan& plan);

// For an export that is run by itself though an earlier run made it one of several: a notice that their
// cohort table is left as it was.
std::optional<std::string> CohortLeftBehind(FileSystem& files, const Path& export_path);

// A request's inputs and all the folders that hold them, known by device and inode.
class InputPlaces {
 public:
  explicit InputPlaces(FileSystem& files) : files_(files) {}

  void Add(const Path& input);
  // Refuses a target that is or holds an input.
  absl::Status CheckApart(const Path& target) const;

 private:
  // False if it is known already, or cannot be seen.
  bool Note(const Path& place, const Path& input);

  FileSystem& files_;
  std::map<std::pair<uint64_t, uint64_t>, Path> inputs_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_EXPORT_TARGET_H_
