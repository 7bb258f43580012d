// The cohort's tables and report.html, made from what the records of one or many exports say.

#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_COHORT_FILES_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_COHORT_FILES_H_

#include <span>
#include <string>
#include <vector>

#include "core/cohort/sheet/metadata_sheet.h"
#include "core/ledger/top_files.h"
#include "core/outputs/export_contents.h"
#include "core/project/project.h"

namespace swellgrid {

// What the cohort needs of a project, for its export's record.
v1::CohortEntry CohortEntryOf(const v1::ProjectPlan& plan, const Project& project,
                              std::span<const ExportedEvent> events);

struct CohortMember {
  // Its export, below the top; empty if it is the top.
  Path folder;
  v1::CohortEntry entry;
  std::string error;
  // Its project is no longer where it was, and all its events are STATE_GONE.
  bool gone = false;
  // Whether `entry` comes from a finished export, and whether the project was saved after that.
  bool assembled = true;
  bool saved_again = false;
};

// Fills in `part` and, if the files are not up to date, stages them. The sheet at `metadata` is kept in the
// record, and serves whenever a later run names none. The figures of the comparisons, once they are there,
// are kept up to date too.
absl::Status StageCohort(FileSystem& files, std::span<const CohortMember> members, const Path& metadata,
                         bool with_figures, TopFiles& top, TopFiles::Part& part);

// Holds the sheet against the projects that are admitted, and gives the notices that follow.
absl::StatusOr<std::vector<std::string>> CheckMetadata(const MetadataSheet& sheet, const v1::Plan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_COHORT_FILES_H_
