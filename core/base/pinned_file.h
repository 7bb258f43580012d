#ifndef SWELLGRID_CORE_BASE_PINNED_FILE_H_
#define SWELLGRID_CORE_BASE_PINNED_FILE_H_

#include "core/base/file_system.h"

namespace swellgrid {

// An error that names the file, unless `now` has the size and time that were pinned. `Pinned` is
// v1::SourceFile, which this folder cannot include.
template <typename Pinned>
absl::Status CheckUnchanged(const Pinned& pinned, const FileInfo& now) {
  if (now.size == pinned.size() && now.modified_ns == pinned.modified_ns()) return absl::OkStatus();
  return BadInput("{} has changed since the run began; give the same command again", pinned.path());
}

template <typename Pinned>
absl::Status CheckUnchanged(FileSystem& files, const Pinned& pinned) {
  SG_ASSIGN_OR_RETURN(const FileInfo now, files.Stat(pinned.path()));
  return CheckUnchanged(pinned, now);
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_PINNED_FILE_H_
