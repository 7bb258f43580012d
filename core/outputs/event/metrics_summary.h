// An event's metrics in a few figures, as JSON, CSV, Markdown and a sheet.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_METRICS_SUMMARY_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_METRICS_SUMMARY_H_

#include <string>
#include <vector>

#include "core/base/json_fwd.h"
#include "core/formats/table/csv.h"
#include "core/outputs/outputs.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

// As the command line has them.
const char* WordOf(v1::StallPolicy policy);
const char* WordOf(v1::GapPolicy policy);

// The figures of speed and area, as the desktop always has them, and of the other metrics in `covered`.
Json MetricsSummary(const Metrics& metrics, const Findings& findings, const v1::Settings& settings,
                    OutputSet covered);

// Its scalars, in one row.
Table SummaryRow(const Json& summary);
// A row for each figure, with its name in words.
Table SummarySheet(const Json& summary);
std::string SummaryMarkdown(const Event& event, const Json& summary);

// Of the summary's `propagation_gap_warning`, which is null without stalls and gaps.
std::string SpeedWarningMarkdown(const Event& event, const Json& warning);

// Where the desktop's way of measuring, which its layout keeps, misleads for this event.
std::vector<std::string> DesktopLayoutNotices(const Metrics& metrics);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_METRICS_SUMMARY_H_
