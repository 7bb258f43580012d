// The one pass over an event's baseline and event frames. Each frame is read once, and its measurements and
// images are made while it is in cache.

#ifndef SWELLGRID_WORKER_EXPORT_MAIN_PASS_H_
#define SWELLGRID_WORKER_EXPORT_MAIN_PASS_H_

#include <memory>
#include <optional>
#include <vector>

#include "core/results/findings.h"
#include "core/results/measurements.h"
#include "worker/export/analysis_setup.h"
#include "worker/export/job_context.h"
#include "worker/measure/lineage.h"
#include "worker/measure/mask_history.h"
#include "worker/science/signal/light_samples.h"

namespace swellgrid {

struct PassResults {
  // All but the speeds, the lineage and the arrival map.
  Measurements measurements;
  // By event frame: of the measured masks and, where a contour map may show them, of the composed ones.
  std::vector<Fronts> fronts;
  std::vector<OutlineRef> composed_outlines;
  std::optional<TrackedEvent> tracks;
  // For the arrival map and the signal.
  std::optional<MaskHistory> masks;
  std::unique_ptr<LightSamples> light;
  // For the report.
  std::vector<SmallFrame> small_frames;
};

absl::StatusOr<PassResults> RunMainPass(const JobContext& context, const AnalysisSetup& analysis);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_MAIN_PASS_H_
