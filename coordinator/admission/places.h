// The regions, the stimulus times and the electrode's position that a request gives for one project.

#ifndef SWELLGRID_COORDINATOR_ADMISSION_PLACES_H_
#define SWELLGRID_COORDINATOR_ADMISSION_PLACES_H_

#include "core/base/file_system.h"
#include "core/outputs/outputs.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Reads the file of regions into the plan's settings, and checks that all places lie in the plan's frames.
absl::Status AdmitPlaces(FileSystem& files, OutputSet outputs, v1::ProjectPlan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_PLACES_H_
