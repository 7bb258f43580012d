// The frames of a recording, read through the table that admission made. It may be shared between threads.

#ifndef SWELLGRID_CORE_STACK_STACK_H_
#define SWELLGRID_CORE_STACK_STACK_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "core/stack/source_file.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

class FrameReader;

class Stack {
 public:
  // Opens no frame yet. `files` must outlive the stack.
  static absl::StatusOr<std::unique_ptr<Stack>> Open(FileSystem& files, v1::FrameTable table,
                                                     v1::Channel channel);

  ~Stack();

  FrameFormat format() const { return format_; }
  // The name, channel and time of one of the table's frames.
  const v1::FrameSource& source(FrameIndex frame) const {
    return table_.frames(frame.value() - table_.first_frame());
  }
  // Whether reading a frame again costs much more than keeping a copy. Known once a frame has been read.
  bool slow_to_decode() const { return slow_to_decode_; }
  // From the source files, so far.
  uint64_t bytes_read() const { return bytes_read_; }

  // Fills `into`, of format().bytes(), with the frame: grey, upright and finite. A file that changed since
  // the table was made, or that does not decode, is an error that names it. A video's frames are kept in a
  // scratch file as they are decoded; to read each only once, and in order, use a FrameReader.
  absl::Status Read(FrameIndex frame, MutableBytes into) const;

  // For each of the table's files, the bytes that reading the table's frames needs, in order and apart: a
  // sparse copy with only these reads alike. A file of one frame, a video or an embedded file is needed
  // whole. It decodes the other frames.
  absl::StatusOr<std::vector<std::vector<ByteRange>>> NeededRanges() const;

 private:
  friend class FilmReader;
  friend class FrameReader;
  struct Spool;

  Stack(FileSystem& files, v1::FrameTable table, v1::Channel channel, FrameFormat format,
        std::shared_ptr<const Archive> archive);

  absl::Status CheckHolds(FrameIndex frame, MutableBytes into) const;
  absl::Status ReadSpooled(FrameIndex frame, MutableBytes into) const;

  v1::FrameTable table_;
  // Which sample of colour frames is read, from 1; 0 for luma.
  int sample_;
  FrameFormat format_;
  std::shared_ptr<const Archive> archive_;
  SourceOpener opener_;
  mutable std::atomic<bool> slow_to_decode_ = false;
  mutable std::atomic<uint64_t> bytes_read_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<FrameReader>> idle_readers_;
  mutable std::unique_ptr<Spool> spool_;
};

// The part of `table` that holds `frames`.
v1::FrameTable SliceOf(const v1::FrameTable& table, FrameRange frames);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_STACK_H_
