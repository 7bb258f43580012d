// report.html: one page that holds its own script, style and pictures, and may load nothing else.

#ifndef SWELLGRID_CORE_COHORT_REPORT_H_
#define SWELLGRID_CORE_COHORT_REPORT_H_

#include <span>
#include <string>

#include "core/base/json_fwd.h"

namespace swellgrid {

// JSON that can stand inside a script element, whatever its strings hold.
std::string ScriptJson(const Json& value);

// report/types.d.ts describes `cohort` and each of `details`. Those are ScriptJson, one for each row, or
// empty.
std::string ReportPage(const Json& cohort, std::span<const std::string> details);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_REPORT_H_
