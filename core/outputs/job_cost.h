// What a job will take, known before it runs. The scheduler and the worker go by the same figures.

#ifndef SWELLGRID_CORE_OUTPUTS_JOB_COST_H_
#define SWELLGRID_CORE_OUTPUTS_JOB_COST_H_

#include <cstdint>

#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// What each thread that works on the job holds.
uint64_t ThreadMemoryBytes(const v1::FrameTable& frames);

// The least memory in which the job runs, on one thread and with its baseline taken in bands.
uint64_t LeastMemoryBytes(const v1::FrameTable& frames);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_JOB_COST_H_
