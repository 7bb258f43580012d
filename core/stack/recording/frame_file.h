// A stack's frames as files that the desktop app reads, for a project that embeds them.

#ifndef SWELLGRID_CORE_STACK_RECORDING_FRAME_FILE_H_
#define SWELLGRID_CORE_STACK_RECORDING_FRAME_FILE_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "core/base/status.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct FrameFile {
  std::string name;
  std::string contents;
};

// A plain TIFF file. Its name keeps the frame's time, so that all the files together have the table's clock:
// `frame_0000012.tif` counts periods, and `frame_0000012_at_6.250000s.tif` has a recorded time.
absl::StatusOr<FrameFile> FrameAsFile(const v1::FrameTable& table, FrameIndex frame, FrameView pixels);

// The recorded time in such a name.
std::optional<double> SecondsInName(std::string_view name);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_FRAME_FILE_H_
