#include "core/formats/video/ffmpeg.h"

#include <cstdlib>

namespace swellgrid {

absl::StatusOr<ProgramCall> FfmpegCall(const std::vector<std::string>& options) {
  if (!IsInPath("ffmpeg")) {
    return absl::FailedPreconditionError(
        "videos and movies need the ffmpeg program, which is not in PATH; install it with `sudo apt install "
        "ffmpeg`, or "
        "`conda install -c conda-forge ffmpeg`. For a container, build the image with `--build-arg "
        "PACKAGES=ffmpeg`");
  }
  ProgramCall call{.words = {"ffmpeg", "-hide_banner", "-nostdin", "-v", "error"},
                   .time_limit = std::chrono::hours(6)};
  call.words.insert(call.words.end(), options.begin(), options.end());
  for (const char* name : {"PATH", "LD_LIBRARY_PATH"}) {
    if (const char* value = std::getenv(name)) call.environment.push_back(fmt::format("{}={}", name, value));
  }
  return call;
}

}  // namespace swellgrid
