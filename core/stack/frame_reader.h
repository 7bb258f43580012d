#ifndef SWELLGRID_CORE_STACK_FRAME_READER_H_
#define SWELLGRID_CORE_STACK_FRAME_READER_H_

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/formats/image/decoder.h"
#include "core/stack/stack.h"

namespace swellgrid {

class VideoDecoder;

// Reads a stack's frames for one thread at a time, and keeps the latest file open. A video is decoded as a
// stream, so asking for an earlier frame starts it again.
class FrameReader {
 public:
  // The stack must outlive the reader.
  explicit FrameReader(const Stack& stack);
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  ~FrameReader();

  // As Stack::Read.
  absl::Status Read(FrameIndex frame, MutableBytes into);
  // From now on, adds to `ranges` what is read of image files on disk.
  void Watch(std::vector<ByteRange>& ranges) { watched_ = &ranges; }

 private:
  absl::Status OpenFileOf(const v1::FrameSource& frame);
  absl::Status ReadImage(const v1::FrameSource& frame, MutableBytes into);
  absl::Status ReadVideo(const v1::FrameSource& frame, MutableBytes into);
  void Close();

  const Stack& stack_;
  std::vector<ByteRange>* watched_ = nullptr;
  // Which of the table's files is open, or -1.
  int open_ = -1;
  // Null for an embedded file.
  std::shared_ptr<const InputFile> file_;
  // When the file was last written, as its descriptor had it on opening.
  std::pair<int64_t, int64_t> size_and_time_;
  std::optional<Source> source_;
  DecoderState decoder_;
  std::unique_ptr<VideoDecoder> video_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_FRAME_READER_H_
