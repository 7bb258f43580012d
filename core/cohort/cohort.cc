#include "core/cohort/cohort.h"

#include <tbb/parallel_invoke.h>

#include "core/cohort/cohort_rows.h"
#include "core/cohort/report.h"
#include "core/cohort/report_data.h"
#include "core/cohort/statistics/study_tables.h"
#include "core/formats/table/workbook.h"

namespace swellgrid {

std::vector<std::string_view> CohortFileNames(bool has_sheet) {
  std::vector<std::string_view> names = {kCohortCsvName, kCohortWorkbookName, kReportName, kByRecordingName};
  if (has_sheet) names.insert(names.end(), {kByAnimalName, kComparisonsName});
  return names;
}

absl::StatusOr<CohortFiles> MakeCohortFiles(std::span<const CohortProject> projects,
                                            const JoinedMetadata& metadata) {
  std::vector<CohortRow> rows = CohortRows(projects, metadata);
  std::vector<StudyRow> facts;
  std::vector<std::string> details;
  for (CohortRow& row : rows) {
    facts.push_back(row.facts);
    details.push_back(std::move(row.detail));
  }
  CohortFiles files{.study = StudyOf(facts, metadata.columns)};
  std::vector<Sheet> sheets;
  const auto add_table = [&](std::string_view file, const char* sheet, Table table) {
    files.contents[file] = CsvText(table);
    sheets.push_back({sheet, std::move(table)});
  };
  add_table(kCohortCsvName, "Cohort", CohortTable(rows, metadata.columns));
  add_table(kByRecordingName, "By recording", RecordingTable(files.study));
  if (!metadata.columns.empty()) {
    add_table(kByAnimalName, "By animal", AnimalTable(files.study));
    add_table(kComparisonsName, "Comparisons", ComparisonTable(files.study));
  }
  if (std::optional<Table> regions = CohortRegionTable(rows, metadata.columns))
    add_table(kCohortRegionsName, "Regions", *std::move(regions));
  absl::StatusOr<std::string> workbook;
  tbb::parallel_invoke(
      [&] {
        files.contents[kReportName] =
            ReportPage(ReportData(rows, sheets[0].table, files.study, metadata.notices), details);
      },
      [&] { workbook = WorkbookFile(sheets); });
  SG_RETURN_IF_ERROR(workbook.status());
  files.contents[kCohortWorkbookName] = *std::move(workbook);
  return files;
}

}  // namespace swellgrid
