#ifndef SWELLGRID_CORE_PROJECT_EVENT_H_
#define SWELLGRID_CORE_PROJECT_EVENT_H_

#include <memory>
#include <optional>
#include <string>

#include "core/base/frame_index.h"
#include "core/base/json_fwd.h"
#include "core/project/frame_clock.h"

namespace swellgrid {

// The switches of the analysis images.
struct Processing {
  bool horizontal_bar_denoise = false;
  bool smoothing = true;
  bool baseline_subtraction = true;
  bool global_normalization = true;
  bool stabilization = false;
};

// Each is absent unless it is known and positive.
struct Calibration {
  // The usual rate. Frames may have been lost or have come unevenly, so times come from clock().
  std::optional<double> fps;
  std::optional<double> px_per_mm;
  // frames_per_sec and the scale_… keys that hold for the event: the project's, then its own, then the
  // command line's. An object, never null.
  std::shared_ptr<const Json> settings;
  // Null if frames are evenly spaced.
  std::shared_ptr<const FrameTimes> times;

  FrameClock clock() const { return {fps, times}; }
};

// A marked wave, with the command line's baseline count and calibration applied.
struct Event {
  std::string id;
  // The id, where the stored label is missing or blank.
  std::string label;
  // Its folder in an export, unique in the project.
  std::string folder;
  FrameRange frames;
  // How many baseline frames were asked for, and those that the stack has before the start.
  int baseline_count = 0;
  FrameRange baseline;
  Processing processing;
  Calibration calibration;
  // As stored; an object, never null.
  std::shared_ptr<const Json> flags;
  // As in StackTiming: the project's own number for frame i is `stored_first + i * stored_step`.
  int stored_first = 0;
  int stored_step = 1;

  FrameRange baseline_and_frames() const { return {frames.first - baseline.size(), frames.last}; }
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_EVENT_H_
