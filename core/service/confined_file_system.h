// The files under a few folders, and no others. Every operation walks from its root's descriptor, one name at
// a time, and follows a symbolic link only by resolving its text against the roots again. So a link that is
// swapped in later leads nowhere. A path outside is kNotFound, and is never looked at.
//
// What it makes takes the group and the permissions of its folder, so that a folder's owner decides who may
// read.

#ifndef SWELLGRID_CORE_SERVICE_CONFINED_FILE_SYSTEM_H_
#define SWELLGRID_CORE_SERVICE_CONFINED_FILE_SYSTEM_H_

#include <optional>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

using Roots = google::protobuf::RepeatedPtrField<v1::Root>;

// `path` relative to `folder`, by their text alone: empty for the folder itself, nothing if it lies
// elsewhere.
std::optional<Path> PathBelow(const Path& folder, const Path& path);

class ConfinedFileSystem : public PosixFileSystem {
 public:
  explicit ConfinedFileSystem(Roots roots) : roots_(std::move(roots)) {}

  absl::StatusOr<std::unique_ptr<OutputFile>> Create(const Path& path) override;
  absl::Status MakeFolder(const Path& path) override;

  // For writing at any offset. A missing file is made; a link is not followed.
  absl::StatusOr<Descriptor> OpenForWriting(const Path& path);

  // By its text alone.
  bool Covers(const Path& path) const { return RootOf(path) != nullptr; }

 protected:
  absl::StatusOr<Place> Resolve(const Path& path, bool follow) override;

 private:
  const v1::Root* RootOf(const Path& path) const;
  // Gives the place, or nothing after it has put a link's target into `path`.
  absl::StatusOr<std::optional<Place>> Walk(Path& path, bool follow, const Path& asked);
  absl::Status Inherit(const Path& path);

  const Roots roots_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_CONFINED_FILE_SYSTEM_H_
