// About how much an export takes on disk, for `check`. Noise, which decides it, is not known beforehand.

#ifndef SWELLGRID_COORDINATOR_ADMISSION_DISK_ESTIMATE_H_
#define SWELLGRID_COORDINATOR_ADMISSION_DISK_ESTIMATE_H_

#include <cstdint>

#include "core/outputs/outputs.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

uint64_t EstimateEventBytes(const v1::ProjectPlan& plan, const Event& event, OutputSet outputs);
// The export's own files.
uint64_t EstimateAssemblyBytes(const v1::ProjectPlan& plan, bool embeds);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_DISK_ESTIMATE_H_
