// A recording that has no project yet: its frames, its calibration, and what a project made for it must
// state.

#ifndef SWELLGRID_CORE_STACK_RECORDING_RECORDING_H_
#define SWELLGRID_CORE_STACK_RECORDING_RECORDING_H_

#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/project/event.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct Recording {
  // One frame for each time point, in the order of time.
  v1::FrameTable table;
  // From the options, else from the files. Its settings are the project's `global_metrics_defaults`.
  Calibration calibration;
  // The text of the project's stack.json. With it, FindStack gives `table` again.
  std::string stack_json;
  // The folder that its files lie in.
  Path folder;
  // Whether the desktop app, given `folder`, shows just these frames in this order.
  bool desktop_reads_it = false;
  std::vector<std::string> notices;
};

// Reads every header. It refuses what is ambiguous, naming the option that decides: several channels without
// --channel, a video without --fps. A missing rate or scale is no error.
absl::StatusOr<Recording> ListRecording(FileSystem& files, const v1::RecordingPlace& place,
                                        const v1::Settings& settings);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_RECORDING_H_
