// From a request to published exports:
//
//   plan = Admit(request)
//   for each project that is not refused:
//     outcome = OutcomeOf(project); ClaimExport, then RenewClaim until ReleaseClaim
//     for each of its stages, with NextStage between them, each of its jobs, and each attempt at that:
//       MakeStaging; a worker runs JobOf; its kind's `publish`, or DiscardStaging; NoteJobEnd
//     outcome = Assemble(outcome); ReleaseClaim
//   AssembleCohort
//
// No step keeps state in memory, so each may run in another process, or after a restart. Only the worker's
// step need be on the cluster: a client that shares no disk takes the others itself, and fills the staging
// folder by download.

#ifndef SWELLGRID_COORDINATOR_ADMISSION_ADMISSION_H_
#define SWELLGRID_COORDINATOR_ADMISSION_ADMISSION_H_

#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Finds the projects and their stacks, and works out what each export lacks. It writes nothing. It fails for
// a fault in the request itself, or if its only project is refused; one of several is refused in its own
// plan. `in_sheet`, if given, is told for each project whether a row of the lab's sheet speaks of it.
absl::StatusOr<v1::Plan> Admit(FileSystem& files, const v1::Request& request,
                               std::vector<bool>* in_sheet = nullptr);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_ADMISSION_H_
