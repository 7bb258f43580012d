#include "worker/job_budget.h"

#include <algorithm>

#include "core/base/image.h"
#include "core/export/job_cost.h"
#include "core/export/layout.h"
#include "core/export/outputs.h"
#include "worker/pipeline/frame_images.h"

namespace swellgrid {
namespace {

// More than these buys next to no time.
constexpr uint64_t kMostBandBytes = uint64_t{400} << 20;
constexpr uint64_t kMostKeptFrameBytes = uint64_t{128} << 20;

}  // namespace

JobBudget BudgetOf(const v1::Job& job, int threads, uint64_t memory_bytes) {
  const v1::FrameTable& frames = job.frames();
  const uint64_t least = LeastMemoryBytes(frames), per_thread = ThreadMemoryBytes(frames);
  const uint64_t spare = memory_bytes > least ? memory_bytes - least : 0;
  JobBudget budget;
  budget.width = static_cast<int>(std::min<uint64_t>(threads, 1 + spare / 2 / per_thread));
  if (OutputSet::Of(job.outputs()).HasAny(kAnalysisOutputs)) {
    const uint64_t as_floats = uint64_t{4} * frames.height() * frames.width();
    budget.band_bytes = std::min({as_floats + spare / 4, as_floats * frames.frames_size(), kMostBandBytes});
    budget.kept_frame_bytes = std::min({spare / 8, as_floats * frames.frames_size(), kMostKeptFrameBytes});
  }
  budget.total_bytes = least + (budget.width - 1) * per_thread + budget.band_bytes + budget.kept_frame_bytes;
  return budget;
}

double CoreSecondsSavedByGpu(const v1::Job& job) {
  return 0 * job.frames().frames_size();
}

}  // namespace swellgrid
