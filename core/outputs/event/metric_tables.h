// The tables of an event's metrics, for its CSV files and its workbook alike.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_METRIC_TABLES_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_METRIC_TABLES_H_

#include <string_view>
#include <vector>

#include "core/formats/table/csv.h"
#include "core/outputs/layout.h"
#include "core/outputs/outputs.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

struct MetricTable {
  v1::Output output;
  EventFile file;
  std::string_view sheet;
  Table table;
};

// Those of `outputs`, less any that missing calibration leaves with nothing. They read `metrics` as they are
// written.
std::vector<MetricTable> MetricTables(const Metrics& metrics, OutputSet outputs);

// wave_time_course.csv.
Table TimeCourseTable(const WaveSignal& signal);

// frame_metrics.csv.
Table FrameMetricsTable(const Metrics& metrics);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_METRIC_TABLES_H_
