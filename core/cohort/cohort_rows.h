// The rows of the cohort table: one for each event, and one for each project that has none.

#ifndef SWELLGRID_CORE_COHORT_COHORT_ROWS_H_
#define SWELLGRID_CORE_COHORT_COHORT_ROWS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"
#include "core/cohort/cohort.h"

namespace swellgrid {

// The sheet's columns stand after this many of the table's.
inline constexpr size_t kColumnsBeforeSheet = 3;

struct CohortRow {
  const CohortProject* project = nullptr;
  // Null if the row stands for the whole project.
  const CohortEvent* event = nullptr;
  // Its kind, its project's name, its cells of the sheet, and its figures.
  StudyRow facts;
  // For the column `state`.
  std::string_view state;
  std::string cause;
  // Of a measured wave: its part (see report_part.h) less the detail, and that detail as ScriptJson.
  Json part;
  std::string detail;

  bool measured() const { return facts.kind == StudyRow::Kind::kMeasuredWave; }
  std::vector<std::string> Notices() const;
};

// Reads the events' parts. The rows point into both arguments.
std::vector<CohortRow> CohortRows(std::span<const CohortProject> projects, const JoinedMetadata& metadata);

Table CohortTable(std::span<const CohortRow> rows, std::span<const std::string> sheet_columns);
// A row for each region of each measured event. Nothing if there are none.
std::optional<Table> CohortRegionTable(std::span<const CohortRow> rows,
                                       std::span<const std::string> sheet_columns);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_COHORT_ROWS_H_
