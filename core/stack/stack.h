// The frames of a recording, read through the table that admission made. It may be shared between threads.

#ifndef SWELLGRID_CORE_STACK_STACK_H_
#define SWELLGRID_CORE_STACK_STACK_H_

#include <memory>

#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

class Stack {
 public:
  // Opens no frame yet. `files` must outlive the stack.
  static absl::StatusOr<std::unique_ptr<Stack>> Open(FileSystem& files, v1::FrameTable table, v1::Channel channel);

  FrameFormat format() const;
  // Whether reading a frame again costs much more than keeping a copy. Known once a frame has been read.
  bool slow_to_decode() const;
  // From the source files, so far.
  uint64_t bytes_read() const;

  // Fills `into`, of format().bytes(), with the frame: grey, upright and finite. A file that changed since the table
  // was made, or that does not decode, is an error that names it.
  absl::Status Read(FrameIndex frame, MutableBytes into) const;
};

// The part of `table` that holds `frames`.
v1::FrameTable SliceOf(const v1::FrameTable& table, FrameRange frames);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_STACK_H_
