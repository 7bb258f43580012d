// The front's speed from its outlines. docs/measurements.md has the definitions.

#ifndef SWELLGRID_WORKER_MEASURE_SPEED_H_
#define SWELLGRID_WORKER_MEASURE_SPEED_H_

#include <functional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/project/event.h"
#include "core/results/measurements.h"
#include "swellgrid/v1/job.pb.h"
#include "worker/measure/fronts.h"
#include "worker/measure/lineage.h"
#include "worker/measure/outline.h"

namespace swellgrid {

struct OutlineStep {
  const Outline* before = nullptr;
  const Outline* now = nullptr;

  bool operator==(const OutlineStep&) const = default;
};

// The shift in pixels of each step, all of which have both outlines; kEmpty where no point moved out by over
// `min_px`.
using MeasureShifts =
    std::function<absl::StatusOr<Series>(std::span<const OutlineStep> steps, double min_px)>;

// `fronts` and `faults` have one for each of the event's frames. The points of `tracks`, if there are any,
// get their speeds too.
absl::StatusOr<Speeds> MeasureSpeeds(const Event& event, const v1::Settings& settings,
                                     std::span<const Fronts> fronts, std::span<const MaskFault> faults,
                                     TrackedEvent* tracks, const MeasureShifts& measure);

// Treats the stalls and gaps as --stalls and --gaps say. `start` is the event's first frame.
void ApplyPolicies(const v1::Settings& settings, FrameIndex start, Speeds& speeds);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_SPEED_H_
