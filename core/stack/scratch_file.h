#ifndef SWELLGRID_CORE_STACK_SCRATCH_FILE_H_
#define SWELLGRID_CORE_STACK_SCRATCH_FILE_H_

#include <string>

#include "core/base/file_system.h"

namespace swellgrid {

// A file with no name in $TMPDIR, which goes when it is closed.
class ScratchFile {
 public:
  static absl::StatusOr<ScratchFile> Create();
  // The free space in $TMPDIR. It is zero where that folder lies in memory, whose use counts against a job.
  static uint64_t FreeDiskBytes();

  absl::Status Append(Bytes bytes);
  uint64_t size() const { return size_; }
  // Of what has been appended. Another thread may be appending meanwhile.
  absl::Status ReadAt(uint64_t offset, MutableBytes into) const { return file_.ReadAt(offset, into); }
  // What has been appended so far. It may outlive this object.
  absl::StatusOr<InputFile> Contents() const;

 private:
  ScratchFile(Descriptor descriptor, const std::string& folder) : file_(std::move(descriptor), folder, {}) {}

  absl::Status Failure() const;

  // Its path is the folder.
  InputFile file_;
  uint64_t size_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_SCRATCH_FILE_H_
