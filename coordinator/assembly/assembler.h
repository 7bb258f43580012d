#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_ASSEMBLER_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_ASSEMBLER_H_

#include "core/base/file_system.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Brings the export's own files (manifests, trace table and project) up to date with the records of all its
// events, once this submission's jobs have ended. It is called even if there were none. `outcome` says how
// they ended, and is returned with the records' figures and notices, and with `error` set if assembly failed.
// It may be repeated.
v1::ProjectOutcome Assemble(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                            v1::ProjectOutcome outcome);

// The last step of a submission of several projects, after all are released: the cohort table and the report
// at the top of the output. They also cover the exports that earlier submissions left there. It takes and
// releases the top's lock by itself, and needs neither the frames nor the events in `plan`. It sets the
// outcome's `error` and `notices`. For a single project it does nothing, since Assemble has written them.
v1::Outcome AssembleCohort(FileSystem& files, const v1::Plan& plan, const v1::Claim& claim,
                           v1::Outcome outcome);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_ASSEMBLER_H_
