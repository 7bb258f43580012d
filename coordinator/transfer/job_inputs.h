// The files, and the parts of them, that a worker without the disk must be sent for a job.

#ifndef SWELLGRID_COORDINATOR_TRANSFER_JOB_INPUTS_H_
#define SWELLGRID_COORDINATOR_TRANSFER_JOB_INPUTS_H_

#include <span>

#include "coordinator/store/store.h"

namespace swellgrid {

// For a job whose files the coordinator reads from the user's folders: each one whole.
absl::StatusOr<v1::Inputs> InputsOnDisk(FileSystem& files, const v1::Job& job);

// For a job that a later stage added to an upload. What earlier jobs wrote lies in the state folder, and its
// pieces have no digest. The rest comes from the pieces that were uploaded for the jobs on the same frames.
v1::Inputs InputsOfAddedJob(const v1::ProjectPlan& project, const v1::Job& job,
                            std::span<const UploadedJob> uploaded);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_TRANSFER_JOB_INPUTS_H_
