// The files at the top of the output: one row for each event of all its projects. Nothing here touches a
// file.

#ifndef SWELLGRID_CORE_COHORT_COHORT_H_
#define SWELLGRID_CORE_COHORT_COHORT_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/cohort/metadata_sheet.h"
#include "core/outputs/export_contents.h"

namespace swellgrid {

inline constexpr std::string_view kCohortCsvName = "cohort.csv";
inline constexpr std::string_view kCohortWorkbookName = "cohort.xlsx";
inline constexpr std::string_view kReportName = "report.html";

struct CohortEvent {
  std::string id;
  std::string label;
  // Its folder, below the top of the output.
  std::string folder;
  FrameRange frames;
  // It is current only if its OUTPUT_REPORT is.
  EventState state = EventState::kNotRun;
  std::string cause;
  // That made its part.
  std::string release;
  std::vector<std::string> notices;
  // For a current event: gives the contents of its kReportPartName. It is called from several threads. An
  // error makes the event a failed one.
  std::function<absl::StatusOr<std::string>()> read_part;
};

struct CohortProject {
  // As messages call it, and its file's whole path.
  std::string name;
  std::string path;
  // What went wrong with it as a whole. With no events, it gets one failed row.
  std::string error;
  std::vector<std::string> notices;
  std::vector<CohortEvent> events;
};

struct CohortFiles {
  std::string csv;
  std::string workbook;
  std::string report;
};

// `metadata` is joined to the same projects and events in the same order, or has no columns.
absl::StatusOr<CohortFiles> MakeCohortFiles(std::span<const CohortProject> projects,
                                            const JoinedMetadata& metadata);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_COHORT_H_
