// How jobs add jobs: once those of one stage are done, their results make the plan of the next.

#ifndef SWELLGRID_COORDINATOR_JOBS_STAGES_H_
#define SWELLGRID_COORDINATOR_JOBS_STAGES_H_

#include "core/base/file_system.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// For a project before v1::STAGE_EXPORT, all of whose jobs are done. `results` holds a folder for each of
// them, named by Attempt::JobName. A plan with an export is claimed; one with none is an upload's, and then
// no file outside `results` is read. It may be repeated.
absl::StatusOr<v1::ProjectPlan> NextStage(FileSystem& files, v1::ProjectPlan project, const v1::Claim& claim,
                                          const Path& results);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_JOBS_STAGES_H_
