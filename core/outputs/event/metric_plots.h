// The plots of an event's metrics.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_METRIC_PLOTS_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_METRIC_PLOTS_H_

#include "core/draw/plot.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

// With the stalls and gaps shaded.
Plot SpeedPlot(const Metrics& metrics);
Plot AreaPlot(const Metrics& metrics);
Plot RelativeAreaPlot(const Metrics& metrics);
Plot IntensityPlot(const Metrics& metrics);
// The areas of the largest tracks, each joined to the track that it merged into.
Plot LineagePlot(const Metrics& metrics);
// `signal` has a time course.
Plot TimeCoursePlot(const Metrics& metrics, const WaveSignal& signal);
// The trace over the area and the intensity.
Plot DcShiftPlot(const Metrics& metrics, const DcShift& shift);

// In pixels where there is no scale.
Panel AreaPanel(const Metrics& metrics);
// Its last curve is the trace. `shift` has one.
Panel TracePanel(const Metrics& metrics, const DcShift& shift);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_METRIC_PLOTS_H_
