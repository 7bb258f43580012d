// The places where a trace moves from one level to another.

#ifndef SWELLGRID_WORKER_SCIENCE_ELECTRODE_TRACE_EDGES_H_
#define SWELLGRID_WORKER_SCIENCE_ELECTRODE_TRACE_EDGES_H_

#include <vector>

#include "worker/science/electrode/smooth_trace.h"

namespace swellgrid {

// An edge is sought as the difference between the trace's means over this long before a sample and after it.
inline constexpr double kEdgeReachSec = 4;

// Places are samples of the trace, and levels have its drift taken out.
struct TraceEdge {
  int first = 0;
  int steepest = 0;
  int last = 0;
  double before = 0;
  double after = 0;

  double height() const { return after - before; }
};

struct TraceEdges {
  // In order.
  std::vector<TraceEdge> edges;
  double drift_per_sample = 0;
};

TraceEdges FindEdges(const SmoothTrace& trace);

// The trace's median slope per sample from `from` up to `to`, among the samples that are `quiet`. It is
// kEmpty if those are too few to show a drift.
double MedianSlope(const SmoothTrace& trace, const std::vector<bool>& quiet, int from, int to);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_ELECTRODE_TRACE_EDGES_H_
