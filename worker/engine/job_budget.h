// How a job spends memory, and whether it is worth a GPU. All of it is known before the job starts.

#ifndef SWELLGRID_WORKER_ENGINE_JOB_BUDGET_H_
#define SWELLGRID_WORKER_ENGINE_JOB_BUDGET_H_

#include <cstdint>

#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct JobBudget {
  // How many threads may work on it at once.
  int width = 1;
  // For a band of the baseline, and for decoded frames that will be wanted again.
  uint64_t band_bytes = 0;
  uint64_t kept_frame_bytes = 0;
  // All that it may come to.
  uint64_t total_bytes = 0;
  // The most that each of its threads holds of a GPU's memory. It is not zero.
  uint64_t gpu_lane_bytes = 1;
};

// What the job can put to use of `memory_bytes`. It does not grow with the event's length.
JobBudget BudgetOf(const v1::Job& job, int threads, uint64_t memory_bytes);

// About how much of one core's time a GPU would save the job. It is negative for small frames.
double CoreSecondsSavedByGpu(const v1::Job& job);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_JOB_BUDGET_H_
