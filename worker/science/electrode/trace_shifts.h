// All the shifts of a trace, found without a look at the events. docs/waves.md has the rules.

#ifndef SWELLGRID_WORKER_SCIENCE_ELECTRODE_TRACE_SHIFTS_H_
#define SWELLGRID_WORKER_SCIENCE_ELECTRODE_TRACE_SHIFTS_H_

#include <string_view>
#include <vector>

#include "worker/science/electrode/smooth_trace.h"

namespace swellgrid {

// What the trace would have done without a shift: its drift, and what was left of the shift before.
struct ShiftBaseline {
  double At(double sec) const;

  double foot_sec = 0;
  double level = 0;
  double per_sec = 0;
  double tail = 0;
  double tail_sec = 1;
};

// Times are on the trace's clock.
struct TraceShift {
  ShiftBaseline baseline;
  double amplitude = 0;
  // About where it passes half its amplitude, on the way out and back. One that is not seen to recover ends
  // where the next begins, or with the trace.
  double begin_sec = 0;
  double end_sec = 0;
  bool recovers = false;
  // The same exactly, or kEmpty where the trace does not show it.
  double onset_sec = kEmpty;
  double recovery_sec = kEmpty;
  // Why its amplitude is not known, if it is not.
  std::string_view doubt;
};

// In order.
std::vector<TraceShift> FindShifts(const SmoothTrace& trace);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_ELECTRODE_TRACE_SHIFTS_H_
