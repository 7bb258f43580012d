// by_recording.csv, by_animal.csv and comparisons.csv. docs/outputs/statistics.md lists their columns.

#ifndef SWELLGRID_CORE_COHORT_STATISTICS_STUDY_TABLES_H_
#define SWELLGRID_CORE_COHORT_STATISTICS_STUDY_TABLES_H_

#include <span>
#include <string>
#include <vector>

#include "core/cohort/statistics/study.h"

namespace swellgrid {

Table RecordingTable(const Study& study);
Table AnimalTable(const Study& study);
Table ComparisonTable(const Study& study);

// `own` with the sheet's columns put in at `place`. One that shares its name with another gets a number.
std::vector<std::string> WithSheetColumns(std::vector<std::string> own, size_t place,
                                          std::span<const std::string> of_sheet);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_STATISTICS_STUDY_TABLES_H_
