// Signs that an event's masks or recording want a second look. docs/report.md gives the thresholds.

#ifndef SWELLGRID_CORE_RESULTS_QUALITY_FLAGS_H_
#define SWELLGRID_CORE_RESULTS_QUALITY_FLAGS_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/results/findings.h"
#include "core/results/metrics.h"

namespace swellgrid {

struct QualityFlag {
  // For a table's cell, such as `mask_shrinks`.
  std::string_view name;
  // What was seen, and where.
  std::string detail;
};

// Those that need the wave speed or amplitude are raised only where `findings` has them.
std::vector<QualityFlag> QualityFlags(const Metrics& metrics, const Findings& findings);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_QUALITY_FLAGS_H_
