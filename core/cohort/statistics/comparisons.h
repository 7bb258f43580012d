#ifndef SWELLGRID_CORE_COHORT_STATISTICS_COMPARISONS_H_
#define SWELLGRID_CORE_COHORT_STATISTICS_COMPARISONS_H_

#include <vector>

#include "core/cohort/statistics/study.h"

namespace swellgrid {

// Of each figure between each pair of groups, from the study's recordings and animals.
std::vector<Study::Comparison> CompareGroups(const Study& study);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_STATISTICS_COMPARISONS_H_
