// How a worker runs each kind of job.

#ifndef SWELLGRID_WORKER_ENGINE_JOB_RUNNERS_H_
#define SWELLGRID_WORKER_ENGINE_JOB_RUNNERS_H_

#include "core/base/file_system.h"
#include "worker/engine/device_gate.h"
#include "worker/engine/engine.h"
#include "worker/engine/job_budget.h"
#include "worker/engine/open_projects.h"

namespace swellgrid {

// A job, and what the engine gives it to work with.
struct RunningJob {
  const v1::Job& job;
  FileSystem& files;
  JobControl& control;
  JobBudget budget;
  OpenProjects& projects;
  DeviceGate& gate;
  // As DeviceGate::Run takes it.
  bool worth_gpu = false;
};

// Errors give the cause only.
absl::StatusOr<v1::JobResult> RunJobOfAnyKind(const RunningJob& running);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_JOB_RUNNERS_H_
