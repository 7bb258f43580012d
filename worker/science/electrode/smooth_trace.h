// An electrode's trace made ready for finding shifts in.

#ifndef SWELLGRID_WORKER_SCIENCE_ELECTRODE_SMOOTH_TRACE_H_
#define SWELLGRID_WORKER_SCIENCE_ELECTRODE_SMOOTH_TRACE_H_

#include <vector>

#include "core/results/measurements.h"

namespace swellgrid {

// Evenly spaced samples from the first that was recorded to the last. There may be none.
struct SmoothTrace {
  // `raw` has a value every `step_sec` from `first_sec`, and kEmpty where nothing was recorded.
  SmoothTrace(double first_sec, double step_sec, const Series& raw);

  int size() const { return static_cast<int>(values.size()); }
  double SecondsAt(double i) const { return start_sec + i * step_sec; }
  // At least one.
  int SamplesIn(double sec) const;
  // Of the samples from `from` to `to`, both included, as far as the trace has them.
  double MedianOver(int from, int to) const;

  double start_sec = 0;
  double step_sec = 0;
  // A running median. Pauses in the recording are bridged by straight lines.
  Series smoothed;
  // The same without artefacts.
  Series values;
  std::vector<bool> recorded;
  // The standard deviation of `values` from one second to the next.
  double noise = 0;
};

// The standard deviation of normal noise around zero that has these sizes, from the smallest quarter of them.
// So it holds even if most of them are signal.
double QuietDeviation(Series sizes);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_ELECTRODE_SMOOTH_TRACE_H_
