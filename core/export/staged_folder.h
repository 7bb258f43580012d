#ifndef SWELLGRID_CORE_EXPORT_STAGED_FOLDER_H_
#define SWELLGRID_CORE_EXPORT_STAGED_FOLDER_H_

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// A folder that is being filled before it is published. It notes the size and checksum of each file as it is
// written, for the export's record. It may be shared between threads.
class StagedFolder {
 public:
  // `root` exists. With `flush`, a file is on disk when its Close returns.
  StagedFolder(FileSystem& files, Path root, bool flush)
      : files_(files), root_(std::move(root)), flush_(flush) {}

  // `path` is below the root; missing folders are made. The file is noted when it is closed.
  absl::StatusOr<std::unique_ptr<OutputFile>> Create(v1::Output output, const std::string& path);
  absl::Status Write(v1::Output output, const std::string& path, std::string_view contents);

  // The files closed so far, by path.
  std::vector<v1::WrittenFile> written() const;
  // With `flush`, puts the names of all files on disk too.
  absl::Status Finish();

 private:
  class File;

  FileSystem& files_;
  const Path root_;
  const bool flush_;
  mutable std::mutex mutex_;
  std::set<Path> folders_;
  std::vector<v1::WrittenFile> written_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_EXPORT_STAGED_FOLDER_H_
