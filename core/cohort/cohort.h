// The files at the top of the output: one row for each event of all its projects. Nothing here touches a
// file.

#ifndef SWELLGRID_CORE_COHORT_COHORT_H_
#define SWELLGRID_CORE_COHORT_COHORT_H_

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/cohort/sheet/metadata_join.h"
#include "core/cohort/statistics/study.h"
#include "core/outputs/export_contents.h"

namespace swellgrid {

inline constexpr std::string_view kCohortCsvName = "cohort.csv";
inline constexpr std::string_view kCohortWorkbookName = "cohort.xlsx";
inline constexpr std::string_view kReportName = "report.html";
inline constexpr std::string_view kByRecordingName = "by_recording.csv";
inline constexpr std::string_view kByAnimalName = "by_animal.csv";
inline constexpr std::string_view kComparisonsName = "comparisons.csv";
// Written only if some event has regions.
inline constexpr std::string_view kCohortRegionsName = "regions.csv";

// Those that are always written. The tables of animals and comparisons need a sheet with columns.
std::vector<std::string_view> CohortFileNames(bool has_sheet);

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
  // If it has no events and no error, it is a recording without waves only if this is kCurrent.
  EventState state = EventState::kCurrent;
  // From SummarizeWaveSearch.
  std::string wave_search;
};

struct CohortFiles {
  // By file name.
  std::map<std::string_view, std::string> contents;
  Study study;
};

// `metadata` is joined to the same projects and events in the same order, or has no columns.
absl::StatusOr<CohortFiles> MakeCohortFiles(std::span<const CohortProject> projects,
                                            const JoinedMetadata& metadata);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_COHORT_H_
