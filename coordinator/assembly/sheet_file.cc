#include "coordinator/assembly/sheet_file.h"

#include "core/ledger/record.h"

namespace swellgrid {

absl::StatusOr<SheetFile> ReadSheetFile(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, Within("--metadata", files.Open(path)));
  if (file.info().size > kMaxSheetBytes)
    return BadInput("--metadata: {} is larger than {} MiB", path.string(), kMaxSheetBytes >> 20);
  SG_ASSIGN_OR_RETURN(std::string contents, file.ReadAll());
  return SheetFile{path, std::move(contents)};
}

absl::StatusOr<SheetFile> SheetOf(FileSystem& files, const v1::Request& request) {
  if (!request.metadata().empty()) return ReadSheetFile(files, request.metadata());
  if (request.output().empty()) return SheetFile();
  // An output whose record cannot be read is refused when its target is admitted.
  const v1::ExportRecord record = ReadExportRecord(files, request.output()).value_or(v1::ExportRecord());
  return SheetFile{record.sheet_path(), record.sheet()};
}

absl::StatusOr<MetadataSheet> SheetIn(const SheetFile& file) {
  SG_ASSIGN_OR_RETURN(MetadataSheet sheet, ReadMetadataSheet(file.contents));
  sheet.path = file.path.string();
  return sheet;
}

absl::StatusOr<JoinedMetadata> JoinSheetFile(const SheetFile& file, std::span<const ProjectNames> projects) {
  SG_ASSIGN_OR_RETURN(const MetadataSheet sheet, Within(file.path.string(), SheetIn(file)));
  return Within(file.path.string(), Join(sheet, projects));
}

}  // namespace swellgrid
