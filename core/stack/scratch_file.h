#ifndef SWELLGRID_CORE_STACK_SCRATCH_FILE_H_
#define SWELLGRID_CORE_STACK_SCRATCH_FILE_H_

#include <string>

#include "core/base/file_system.h"

namespace swellgrid {

// A file with no name in $TMPDIR, which goes when it is closed.
class ScratchFile {
 public:
  static absl::StatusOr<ScratchFile> Create();

  absl::Status Append(Bytes bytes);
  // What has been appended so far. It may outlive this object.
  absl::StatusOr<InputFile> Contents() const;

 private:
  ScratchFile(Descriptor descriptor, std::string folder)
      : descriptor_(std::move(descriptor)), folder_(std::move(folder)) {}

  absl::Status Failure() const;

  Descriptor descriptor_;
  std::string folder_;
  uint64_t size_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_SCRATCH_FILE_H_
