#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_WRITTEN_PROJECT_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_WRITTEN_PROJECT_H_

#include <span>

#include "core/base/file_system.h"
#include "core/outputs/manifests.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Appends the project to `out`, with the results of each event that has them up to date, and with `embed` its
// frames.
absl::Status WriteProjectWithResults(FileSystem& files, const v1::ProjectPlan& plan, const Project& project,
                                     std::span<const ExportedEvent> events, bool embed, OutputFile& out);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_WRITTEN_PROJECT_H_
