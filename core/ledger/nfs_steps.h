// Steps that give the right answer on NFS, where a request whose reply was lost is sent again, and then fails
// because it has already been done.

#ifndef SWELLGRID_CORE_LEDGER_NFS_STEPS_H_
#define SWELLGRID_CORE_LEDGER_NFS_STEPS_H_

#include <optional>

#include "core/base/file_system.h"

namespace swellgrid {

// FileSystem::LinkStat, with nothing for a name that is free. Any other error stays one: a stale handle must
// not be taken for a missing file.
absl::StatusOr<std::optional<FileInfo>> StatIfThere(FileSystem& files, const Path& path);

// A rename that has succeeded if the file arrived, whatever was reported.
absl::Status Move(FileSystem& files, const Path& from, const Path& to);

absl::Status RemoveIfThere(FileSystem& files, const Path& file);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_NFS_STEPS_H_
