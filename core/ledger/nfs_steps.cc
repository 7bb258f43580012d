#include "core/ledger/nfs_steps.h"

namespace swellgrid {

absl::StatusOr<std::optional<FileInfo>> StatIfThere(FileSystem& files, const Path& path) {
  const absl::StatusOr<FileInfo> info = files.LinkStat(path);
  if (absl::IsNotFound(info.status())) return std::nullopt;
  SG_RETURN_IF_ERROR(info.status());
  return *info;
}

absl::Status Move(FileSystem& files, const Path& from, const Path& to) {
  SG_ASSIGN_OR_RETURN(const FileInfo moved, files.LinkStat(from));
  const absl::Status renamed = files.Rename(from, to);
  if (renamed.ok()) return absl::OkStatus();
  const absl::StatusOr<FileInfo> found = files.LinkStat(to);
  return found.ok() && found->device == moved.device && found->inode == moved.inode ? absl::OkStatus()
                                                                                    : renamed;
}

absl::Status RemoveIfThere(FileSystem& files, const Path& file) {
  const absl::Status removed = files.RemoveFile(file);
  return absl::IsNotFound(removed) ? absl::OkStatus() : removed;
}

}  // namespace swellgrid
