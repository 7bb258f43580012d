#ifndef SWELLGRID_CORE_OUTPUTS_STAGED_FOLDER_H_
#define SWELLGRID_CORE_OUTPUTS_STAGED_FOLDER_H_

#include <deque>
#include <future>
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
  // `root` exists. With `flush`, a file is on disk when its Close returns, but for the last `flushes_behind`:
  // those go there while the next ones are made, and their errors come from a later Close or from Finish.
  StagedFolder(FileSystem& files, Path root, bool flush, size_t flushes_behind = 0)
      : files_(files), root_(std::move(root)), flush_(flush), flushes_behind_(flushes_behind) {}

  // `path` is below the root; missing folders are made. The file is noted when it is closed.
  absl::StatusOr<std::unique_ptr<OutputFile>> Create(v1::Output output, const std::string& path);
  absl::Status Write(v1::Output output, const std::string& path, std::string_view contents);

  // The files closed so far, by path.
  std::vector<v1::WrittenFile> written() const;
  // With `flush`, waits until all files and their names are on disk.
  absl::Status Finish();

 private:
  class File;

  absl::Status FlushAndCloseSoon(std::unique_ptr<OutputFile> file);

  FileSystem& files_;
  const Path root_;
  const bool flush_;
  const size_t flushes_behind_;
  mutable std::mutex mutex_;
  std::set<Path> folders_;
  // Serialized JobResults of one file each, which parse as one list. They take a third of the messages'
  // memory.
  std::string written_;
  std::deque<std::future<absl::Status>> flushes_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_STAGED_FOLDER_H_
