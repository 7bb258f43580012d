// AVI, MP4, MOV, MKV and GIF files, decoded by the ffmpeg program. It is handed the open file and told its
// container, so it opens no other file and no address. Errors give the cause only.

#ifndef SWELLGRID_CORE_FORMATS_VIDEO_VIDEO_H_
#define SWELLGRID_CORE_FORMATS_VIDEO_VIDEO_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/base/image.h"
#include "core/base/process/program.h"

namespace swellgrid {

// By its suffix.
bool IsVideoFile(std::string_view name);

struct VideoFrame {
  // When a player shows it.
  double seconds = 0;
  // The same in microseconds, if decoding can start nearer to it than at the first frame; else 0.
  uint64_t seek_us = 0;
};

struct VideoListing {
  // Upright; 8 bits, or 16 for a deeper video.
  FrameFormat format;
  std::vector<VideoFrame> frames;
  // Whether it ends inside a frame, which is left out.
  bool cut_short = false;
};

// Reads all of the file, and decodes one frame.
absl::StatusOr<VideoListing> ListVideo(const InputFile& file);

// Gives one frame after another.
class VideoDecoder {
 public:
  struct Start {
    int frame = 0;
    uint64_t seek_us = 0;
  };

  // `sample` is 0 for luma, or 1 to 3 for red, green or blue. The file must outlive the decoder.
  VideoDecoder(const InputFile& file, FrameFormat format, int sample, Start start)
      : file_(file), format_(format), sample_(sample), start_(start), next_(start.frame) {}

  int next() const { return next_; }
  absl::Status Read(MutableBytes into);

 private:
  absl::Status Launch();

  const InputFile& file_;
  FrameFormat format_;
  int sample_;
  Start start_;
  int next_;
  // Whether ffmpeg has been started again for the name of an option.
  bool renamed_ = false;
  std::unique_ptr<RunningProgram> program_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_VIDEO_VIDEO_H_
