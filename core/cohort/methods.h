// The methods paragraph of the report, which says how the cohort's figures were measured.

#ifndef SWELLGRID_CORE_COHORT_METHODS_H_
#define SWELLGRID_CORE_COHORT_METHODS_H_

#include <set>
#include <span>
#include <string>

#include "core/base/json_fwd.h"
#include "core/cohort/statistics/study.h"

namespace swellgrid {

// Of the events with these parts (see report_part.h), which these releases made. It describes only the
// figures that some event has.
std::string MethodsParagraph(std::span<const Json* const> parts, const std::set<std::string>& releases);

// To follow that paragraph, with a space before each. Empty if no groups were tested and nothing was
// excluded.
std::string StatisticsSentences(const Study& study);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_METHODS_H_
