// The slow shift of the electrode's potential as the wave passes it.

#ifndef SWELLGRID_WORKER_SCIENCE_ELECTRODE_DC_SHIFT_H_
#define SWELLGRID_WORKER_SCIENCE_ELECTRODE_DC_SHIFT_H_

#include <span>

#include "core/base/status.h"
#include "core/project/event.h"
#include "core/results/findings.h"
#include "core/results/nearby_events.h"
#include "core/trace/trace.h"
#include "worker/science/electrode/smooth_trace.h"

namespace swellgrid {

// Reads the trace around `event`. The stack's first frame is at `offset_sec` on the trace's clock. The events
// that start `earlier` take their shifts first.
absl::StatusOr<DcShift> MeasureDcShift(const Trace& trace, double offset_sec, const Event& event,
                                       std::span<const NearbyEvent> earlier);

// The same of a trace whose clock starts with an event that lasts `event_sec`.
DcShift MeasureDcShift(const SmoothTrace& trace, double event_sec, std::span<const NearbyEvent> earlier);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_ELECTRODE_DC_SHIFT_H_
