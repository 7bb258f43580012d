// The one way from an event's pipeline to the estimators in this folder.

#ifndef SWELLGRID_WORKER_SCIENCE_SCIENCE_H_
#define SWELLGRID_WORKER_SCIENCE_SCIENCE_H_

#include "core/base/file_system.h"
#include "core/project/project.h"
#include "core/results/findings.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// Adds the wave's spread and, if the job has a trace, its DC shift. It does nothing unless the job's outputs
// need them. A trace that changed since admission, or cannot be read, is an error.
absl::Status AddFindings(FileSystem& files, const v1::Job& job, const Project& project, const Event& event,
                         const Measurements& measurements, Findings& findings);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SCIENCE_H_
