#ifndef SWELLGRID_CORE_LEDGER_PUBLISHER_H_
#define SWELLGRID_CORE_LEDGER_PUBLISHER_H_

#include "core/base/file_system.h"
#include "core/ledger/claim.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Moves what an attempt staged into its event's folder, and records it. `result` is not trusted: each file
// that it lists must be a plain file of that size inside the staging folder. A file of the user's that is in
// the way is an error, and then nothing is changed. On success the staging folder is gone. Before the first
// result of a claim is replaced, the export's manifests, cohort table and report are removed.
//
// A new folder appears with one rename. In an existing one, all that is replaced goes before anything new
// arrives, so old and new numbers never stand together. Stopped at any step, it may be called again; if it
// never is, the next admission plans the lost outputs anew. Different events may be published side by side.
absl::Status Publish(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                     Attempt attempt, const v1::JobResult& result);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_PUBLISHER_H_
