#ifndef SWELLGRID_WORKER_EXPORT_EVENT_JOB_H_
#define SWELLGRID_WORKER_EXPORT_EVENT_JOB_H_

#include "core/project/project.h"
#include "kernels/backend.h"
#include "worker/engine/engine.h"
#include "worker/engine/job_budget.h"

namespace swellgrid {

// Measures one event and fills its staging folder. `project` is the job's, opened with its settings. Errors
// give the cause only, and leave the folder as it then was.
absl::StatusOr<v1::JobResult> RunEventJob(const v1::Job& job, const Project& project, FileSystem& files,
                                          Backend& backend, JobBudget budget, JobControl& control);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_EVENT_JOB_H_
