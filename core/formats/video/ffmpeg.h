#ifndef SWELLGRID_CORE_FORMATS_VIDEO_FFMPEG_H_
#define SWELLGRID_CORE_FORMATS_VIDEO_FFMPEG_H_

#include <string>
#include <vector>

#include "core/base/process/program.h"

namespace swellgrid {

// A call of the ffmpeg program with these options, which prints only errors. If ffmpeg is not installed, the
// error says how to get it.
absl::StatusOr<ProgramCall> FfmpegCall(const std::vector<std::string>& options);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_VIDEO_FFMPEG_H_
