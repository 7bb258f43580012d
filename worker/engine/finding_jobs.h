// The two jobs that take a recording to the project of its waves. worker/find has the method.

#ifndef SWELLGRID_WORKER_ENGINE_FINDING_JOBS_H_
#define SWELLGRID_WORKER_ENGINE_FINDING_JOBS_H_

#include "worker/engine/job_runners.h"

namespace swellgrid {

absl::StatusOr<v1::JobResult> RunScan(const RunningJob& running);
absl::StatusOr<v1::JobResult> RunFind(const RunningJob& running);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_FINDING_JOBS_H_
