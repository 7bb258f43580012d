#ifndef SWELLGRID_CORE_COHORT_REPORT_DATA_H_
#define SWELLGRID_CORE_COHORT_REPORT_DATA_H_

#include <span>
#include <string>

#include "core/cohort/cohort_rows.h"

namespace swellgrid {

// What report/types.d.ts describes as `Cohort`. `table` and `study` are of these rows.
Json ReportData(std::span<const CohortRow> rows, const Table& table, const Study& study,
                std::span<const std::string> sheet_notices);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_REPORT_DATA_H_
