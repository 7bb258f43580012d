// The admission of a recording, in two steps: its frames at once, and its events once its waves are found.

#ifndef SWELLGRID_COORDINATOR_RECORDINGS_RECORDING_ADMISSION_H_
#define SWELLGRID_COORDINATOR_RECORDINGS_RECORDING_ADMISSION_H_

#include "core/base/file_system.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// Refuses options that have no meaning for a request with that many recordings.
absl::Status CheckRecordingOptions(const v1::Request& request, int recordings);

// Lists its frames and works out its calibration. `plan` has its request, outputs, paths and names.
absl::Status DescribeRecording(FileSystem& files, const v1::RecordingPlace& place, v1::ProjectPlan& plan);
// Then this takes it to v1::STAGE_EXPORT if its export has the waves already, and else to v1::STAGE_SCAN.
// Neither writes anything.
absl::Status PlanFinding(FileSystem& files, v1::ProjectPlan& plan);

// These two take a plan to v1::STAGE_EXPORT. This one reads the find job's result in `folder`, and no frame.
absl::Status AdmitWaves(FileSystem& files, const Path& folder, v1::ProjectPlan& plan);
// This one reads what was just published into the claimed export. With --overwrite, it removes what we wrote
// for waves that are no longer among them.
absl::Status AdmitNewWaves(FileSystem& files, const v1::Claim& claim, v1::ProjectPlan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_RECORDINGS_RECORDING_ADMISSION_H_
