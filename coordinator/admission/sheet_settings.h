// The columns of the lab's sheet that set something for each recording, such as its frame rate.

#ifndef SWELLGRID_COORDINATOR_ADMISSION_SHEET_SETTINGS_H_
#define SWELLGRID_COORDINATOR_ADMISSION_SHEET_SETTINGS_H_

#include <vector>

#include "core/base/file_system.h"
#include "core/cohort/sheet/metadata_sheet.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

struct AppliedSheet {
  MetadataSheet sheet;
  // For each project of the plan, whether a row speaks of it.
  std::vector<bool> has_row;
};

// Writes each project's cells into its own copy of the request, in place of the options, and adds a notice
// for each column that takes effect. Of the projects it needs only their paths. The sheet is `--metadata`, or
// else the one that the output keeps. It is returned, and is empty if there is none.
absl::StatusOr<AppliedSheet> ApplySheetSettings(FileSystem& files, const v1::Request& request,
                                                v1::Plan& plan);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ADMISSION_SHEET_SETTINGS_H_
