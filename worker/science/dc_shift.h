// The slow shift of the electrode's potential as the wave passes it.

#ifndef SWELLGRID_WORKER_SCIENCE_DC_SHIFT_H_
#define SWELLGRID_WORKER_SCIENCE_DC_SHIFT_H_

#include "core/base/status.h"
#include "core/project/event.h"
#include "core/results/findings.h"
#include "core/trace/trace.h"

namespace swellgrid {

// Reads the trace around `event`. Frame i is at i / fps + `offset_sec` on the trace's clock.
absl::StatusOr<DcShift> MeasureDcShift(const Trace& trace, double offset_sec, const Event& event);

// The same of `values`, at ascending times in seconds from the start of an event that lasts `event_sec`. All
// that comes before the start is baseline, and a value that is kEmpty is a hole in the recording.
DcShift MeasureDcShift(const Series& time_sec, const Series& values, double event_sec);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_DC_SHIFT_H_
