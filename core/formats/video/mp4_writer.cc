#include "core/formats/video/mp4_writer.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/formats/video/ffmpeg.h"

namespace swellgrid {

absl::Status Mp4Writer::CheckInstalled() { return FfmpegCall({}).status(); }

absl::StatusOr<std::unique_ptr<Mp4Writer>> Mp4Writer::Start(Size size, int frames_per_sec) {
  // clang-format off
  SG_ASSIGN_OR_RETURN(ProgramCall call, FfmpegCall({
      "-f", "rawvideo", "-pixel_format", "bgr0", "-video_size", fmt::format("{}x{}", size.width, size.height),
      "-framerate", std::to_string(frames_per_sec), "-i", "pipe:3",
      // Players take only this pixel format, and guess at the colours unless they are told.
      "-vf", "scale=out_color_matrix=bt709:out_range=tv", "-pix_fmt", "yuv420p", "-color_range", "tv",
      "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709",
      // A fixed number of threads gives the same bytes on any machine.
      "-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-threads", "2", "-fflags", "+bitexact",
      // The index is moved to the front, so the output is opened by name. RunProgram makes it a file.
      "-movflags", "+faststart", "-f", "mp4", "-y", "/dev/fd/1"}));
  // clang-format on
  // Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return absl::ErrnoToStatus(errno, "cannot start ffmpeg");
  std::unique_ptr<Mp4Writer> writer(new Mp4Writer());
  writer->frames_ = Descriptor(ends[0]);
  call.passed_file = ends[1];
  writer->file_ = std::async(std::launch::async, [call = std::move(call), stop = writer->stop_.get_token()] {
    // Closed once ffmpeg has ended, so that Add fails and does not wait.
    const Descriptor its_end(call.passed_file);
    return Within("ffmpeg could not make the movie", RunProgram(call, stop));
  });
  return writer;
}

absl::Status Mp4Writer::Add(Bytes pixels) {
  while (!pixels.empty()) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(frames_.number(), pixels.data(), pixels.size(), MSG_NOSIGNAL));
    if (sent < 0) {
      SG_RETURN_IF_ERROR(Finish().status());
      return absl::InternalError("ffmpeg ended before the movie's last frame");
    }
    pixels = pixels.subspan(sent);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Mp4Writer::Finish() {
  shutdown(frames_.number(), SHUT_WR);
  return file_.get();
}

}  // namespace swellgrid
