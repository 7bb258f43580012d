// The tables and the plot of an event's regions.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_REGION_FILES_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_REGION_FILES_H_

#include "core/draw/plot.h"
#include "core/formats/table/csv.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

// These read their arguments as they are written.

// A row for each region.
Table RegionTable(const Metrics& metrics, const Findings& findings);
// A row for each frame of each area and point.
Table RegionTraceTable(const Metrics& metrics, const Findings& findings);

// It has no curves if all regions are lines.
Plot RegionTracePlot(const Metrics& metrics, const Findings& findings);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_REGION_FILES_H_
