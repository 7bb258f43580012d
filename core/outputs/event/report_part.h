// What a job leaves in its event's folder for the cohort table and the report, so that they can be rebuilt
// from it.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_REPORT_PART_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_REPORT_PART_H_

#include <string>

#include "core/base/status.h"
#include "core/results/findings.h"
#include "core/results/metrics.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

inline constexpr int kReportPartVersion = 1;

// JSON: `figures` for the event's row, `flags`, the `settings` for the methods, and the `detail` that
// report/types.d.ts describes. `findings` has a spread.
absl::StatusOr<std::string> ReportPart(const Metrics& metrics, const Findings& findings,
                                       const v1::Settings& settings);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_REPORT_PART_H_
