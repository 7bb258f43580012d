// Results that are kept as the folder in which they were staged.

#ifndef SWELLGRID_COORDINATOR_JOBS_RESULT_FOLDER_H_
#define SWELLGRID_COORDINATOR_JOBS_RESULT_FOLDER_H_

#include "core/base/file_system.h"
#include "core/ledger/claim.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Puts `staging` in the place of `target`, and checks that it has each of the result's files. It may be
// repeated.
absl::Status MoveResultFolder(FileSystem& files, const Path& staging, const Path& target,
                              const v1::JobResult& result, bool flush);

// Keeps it in the claim's folder under the job's name, where NextStage looks for it.
absl::Status KeepForNextStage(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                              Attempt attempt, const v1::JobResult& result);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_JOBS_RESULT_FOLDER_H_
