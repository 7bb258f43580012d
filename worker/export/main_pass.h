// The one pass over an event's baseline and event frames. Each frame is read once, and its measurements and
// images are made while it is in cache.

#ifndef SWELLGRID_WORKER_EXPORT_MAIN_PASS_H_
#define SWELLGRID_WORKER_EXPORT_MAIN_PASS_H_

#include <optional>
#include <vector>

#include "core/results/findings.h"
#include "core/results/measurements.h"
#include "worker/export/analysis_setup.h"
#include "worker/export/job_context.h"
#include "worker/measure/lineage.h"

namespace swellgrid {

struct PassResults {
  // All but the speeds and the lineage.
  Measurements measurements;
  // By event frame: of the measured masks and, for a contour map, of the composed ones.
  std::vector<OutlineRef> outlines;
  std::vector<OutlineRef> composed_outlines;
  std::optional<TrackedEvent> tracks;
  // For the report.
  std::vector<SmallFrame> small_frames;
};

absl::StatusOr<PassResults> RunMainPass(const JobContext& context, const AnalysisSetup& analysis);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_MAIN_PASS_H_
