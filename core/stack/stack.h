// The frames of a recording, read through the table that admission made. It may be shared between threads.

#ifndef SWELLGRID_CORE_STACK_STACK_H_
#define SWELLGRID_CORE_STACK_STACK_H_

#include <atomic>
#include <memory>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "core/stack/source_file.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

class Stack {
 public:
  // Opens no frame yet. `files` must outlive the stack.
  static absl::StatusOr<std::unique_ptr<Stack>> Open(FileSystem& files, v1::FrameTable table,
                                                     v1::Channel channel);

  FrameFormat format() const { return format_; }
  // Whether reading a frame again costs much more than keeping a copy. Known once a frame has been read.
  bool slow_to_decode() const { return slow_to_decode_; }
  // From the source files, so far.
  uint64_t bytes_read() const { return bytes_read_; }

  // Fills `into`, of format().bytes(), with the frame: grey, upright and finite. A file that changed since
  // the table was made, or that does not decode, is an error that names it.
  absl::Status Read(FrameIndex frame, MutableBytes into) const { return Read(frame, into, nullptr); }

  // For each of the table's files, the bytes that reading the table's frames needs, in order and apart: a
  // sparse copy with only these reads alike. A file of one frame, or an embedded one, is needed whole. It
  // decodes the other frames.
  absl::StatusOr<std::vector<std::vector<ByteRange>>> NeededRanges() const;

 private:
  Stack(FileSystem& files, v1::FrameTable table, v1::Channel channel, FrameFormat format,
        std::shared_ptr<const Archive> archive);

  absl::Status Read(FrameIndex frame, MutableBytes into, std::vector<ByteRange>* touched) const;

  v1::FrameTable table_;
  v1::Channel channel_;
  FrameFormat format_;
  std::shared_ptr<const Archive> archive_;
  SourceOpener opener_;
  mutable std::atomic<bool> slow_to_decode_ = false;
  mutable std::atomic<uint64_t> bytes_read_ = 0;
};

// The part of `table` that holds `frames`.
v1::FrameTable SliceOf(const v1::FrameTable& table, FrameRange frames);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_STACK_H_
