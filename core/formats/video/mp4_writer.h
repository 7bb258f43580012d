#ifndef SWELLGRID_CORE_FORMATS_VIDEO_MP4_WRITER_H_
#define SWELLGRID_CORE_FORMATS_VIDEO_MP4_WRITER_H_

#include <future>
#include <memory>
#include <stop_token>
#include <string>

#include "core/base/file_system.h"
#include "core/base/image.h"

namespace swellgrid {

// Makes an H.264 movie that browsers and PowerPoint play, through the ffmpeg program. For one thread at a
// time.
class Mp4Writer {
 public:
  // An error that says how to install ffmpeg, if it is missing.
  static absl::Status CheckInstalled();
  // Both sides of `size` are even.
  static absl::StatusOr<std::unique_ptr<Mp4Writer>> Start(Size size, int frames_per_sec);
  Mp4Writer(const Mp4Writer&) = delete;
  Mp4Writer& operator=(const Mp4Writer&) = delete;
  // Ends ffmpeg, if it still runs.
  ~Mp4Writer() { stop_.request_stop(); }

  // The next frame: blue, green, red and an unused byte for each pixel.
  absl::Status Add(Bytes pixels);
  // Gives the file. After it, or after an error of Add, nothing more may be called.
  absl::StatusOr<std::string> Finish();

 private:
  Mp4Writer() = default;

  Descriptor frames_;
  std::stop_source stop_;
  std::future<absl::StatusOr<std::string>> file_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_VIDEO_MP4_WRITER_H_
