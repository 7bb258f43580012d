// A made-up recording and its project, whose right results are known: round waves that cross a brain slice at
// a set speed.

#ifndef SWELLGRID_CLIENT_DEMO_DEMO_RECORDING_H_
#define SWELLGRID_CLIENT_DEMO_DEMO_RECORDING_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/base/image.h"

namespace swellgrid {

// A test is quicker with
// {.size = {48, 64}, .event_frames = 6, .baseline_frames = 3, .speed_um_per_sec = 250}.
struct RecordingPlan {
  // The frame is 8 mm wide, whatever its size.
  Size size = {360, 480};
  int events = 2;
  int event_frames = 60;
  // Each event follows this many frames of its own baseline.
  int baseline_frames = 10;
  double fps = 1;
  double speed_um_per_sec = 50;
  // An event past the end of the list is `SD 1`, `SD 2`…
  std::vector<std::string> labels;
  // The same seed gives the same files.
  uint32_t seed = 1;
};

// At the event's frame k, from 0, its mask is the tissue within (k + 1) steps of `origin`.
struct RecordedWave {
  std::string event_id;
  std::string label;
  FrameRange frames;
  Point origin;
};

struct DemoRecording {
  // <folder>/recording.swell, which names its stack by the relative path `frames`.
  Path project;
  // <folder>/frames, holding frame_1.tif, frame_2.tif… in 8-bit grey.
  Path stack;
  int frame_count = 0;
  double px_per_mm = 0;
  std::vector<RecordedWave> waves;
};

// Makes `folder` if it is missing. It replaces nothing: a file in the way is an error.
absl::StatusOr<DemoRecording> WriteRecording(FileSystem& files, const Path& folder,
                                             const RecordingPlan& plan = {});

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_DEMO_DEMO_RECORDING_H_
