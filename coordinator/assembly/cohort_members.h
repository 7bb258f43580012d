// Which projects the cohort at the top of an output covers, and how each of them stands now.

#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_COHORT_MEMBERS_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_COHORT_MEMBERS_H_

#include <string>
#include <vector>

#include "coordinator/assembly/cohort_files.h"

namespace swellgrid {

struct CohortMembers {
  // By folder.
  std::vector<CohortMember> members;
  // One for each project that is gone.
  std::vector<std::string> notices;
  // An error, if results of this submission were deleted after their project was finished.
  absl::Status lost;
};

// The submission's projects, and those that earlier ones left in the output. It brings the list of members in
// `top`'s record up to date.
CohortMembers FindMembers(FileSystem& files, const v1::Outcome& outcome, TopFiles& top);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_COHORT_MEMBERS_H_
