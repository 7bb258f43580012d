#include "worker/engine/job_budget.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/outputs/job_cost.h"
#include "core/outputs/outputs.h"
#include "worker/export/frame_images.h"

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
  // On the card, a picture's tokens and its code take the place of the decoder's samples.
  budget.gpu_lane_bytes = 2 * per_thread;
  return budget;
}

// The figures are about two thirds of what docs/performance.md measures, to allow for faster cores and slower
// cards.
double CoreSecondsSavedByGpu(const v1::Job& job) {
  constexpr double kChainNs = 0.6, kGreyPngNs = 0.4, kOverlayPngNs = 1.5, kOverlayNs = 0.1;
  constexpr double kUploadNs = 0.1, kSecondsPerFrame = 1e-3, kSecondsPerJob = 0.1;
  const v1::FrameTable& frames = job.frames();
  const OutputSet outputs = OutputSet::Of(job.outputs());
  const bool png = job.settings().layout() == v1::LAYOUT_REFERENCE ||
                   (!frames.files().empty() && absl::EndsWithIgnoreCase(frames.files(0).path(), ".png"));
  double ns_per_pixel = (outputs.HasAny(kAnalysisOutputs) ? kChainNs : 0) - kUploadNs;
  for (const v1::Output grey : {v1::OUTPUT_FRAMES, v1::OUTPUT_ANALYSIS}) {
    if (outputs.Has(grey) && png) ns_per_pixel += kGreyPngNs;
  }
  for (const v1::Output overlay : {v1::OUTPUT_OVERLAYS, v1::OUTPUT_ANALYSIS_OVERLAYS}) {
    if (outputs.Has(overlay)) ns_per_pixel += png ? kOverlayPngNs : kOverlayNs;
  }
  return frames.frames_size() * (1e-9 * ns_per_pixel * frames.height() * frames.width() - kSecondsPerFrame) -
         kSecondsPerJob;
}

}  // namespace swellgrid
