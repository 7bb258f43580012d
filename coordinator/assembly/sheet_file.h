// The lab's sheet as a file: the one that `--metadata` names, or the copy that an earlier run kept.

#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_SHEET_FILE_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_SHEET_FILE_H_

#include <span>
#include <string>
#include <string_view>

#include "core/base/file_system.h"
#include "core/cohort/sheet/metadata_join.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// How admission's notices start when they say that a column sets something, or does not. Its other notices of
// the sheet give way to assembly's, which sees all the output's projects.
inline constexpr std::string_view kSettingNoticeStart = "in the sheet, the column ";

struct SheetFile {
  // Empty if there is no sheet.
  Path path;
  std::string contents;
};

absl::StatusOr<SheetFile> ReadSheetFile(FileSystem& files, const Path& path);
// The request's own, or else the one that is kept in the record of its output.
absl::StatusOr<SheetFile> SheetOf(FileSystem& files, const v1::Request& request);

absl::StatusOr<MetadataSheet> SheetIn(const SheetFile& file);

// Errors name the file.
absl::StatusOr<JoinedMetadata> JoinSheetFile(const SheetFile& file, std::span<const ProjectNames> projects);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_SHEET_FILE_H_
