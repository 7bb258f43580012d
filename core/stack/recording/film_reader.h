#ifndef SWELLGRID_CORE_STACK_RECORDING_FILM_READER_H_
#define SWELLGRID_CORE_STACK_RECORDING_FILM_READER_H_

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/stack/frame_reader.h"

namespace swellgrid {

// Reads each of a stack's frames once, in about their order. From a slow disk it has the system fetch those
// that come next, so the disk works while frames are decoded, and jobs that share it take long turns. It may
// be shared between threads, but a video is to be read by one at a time.
class FilmReader {
 public:
  // The stack must outlive the reader.
  explicit FilmReader(const Stack& stack) : stack_(stack) {}

  // As Stack::Read.
  absl::Status Read(FrameIndex frame, MutableBytes into);

 private:
  struct Reader {
    explicit Reader(const Stack& stack) : frames(stack) { frames.Watch(read); }

    // Of the latest frame.
    std::vector<ByteRange> read;
    FrameReader frames;
  };

  void Fetch(int file, ByteRange range) const;

  const Stack& stack_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Reader>> idle_;
  int64_t waited_ns_ = 0;
  bool slow_disk_ = false;
  // The place in the table at which to fetch again.
  int next_fetch_ = 0;
};

// For each file, where the `count` frames after the table's frame at `place` probably lie. `read` is what was
// read for that frame. Pages are taken to follow each other, and are left out if most of them are other
// channels'.
std::map<int, ByteRange> BytesOfNextFrames(const v1::FrameTable& table, int place,
                                           std::span<const ByteRange> read, int count);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_FILM_READER_H_
