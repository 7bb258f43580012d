#ifndef SWELLGRID_CORE_STACK_RECORDING_RECORDING_FILES_H_
#define SWELLGRID_CORE_STACK_RECORDING_RECORDING_FILES_H_

#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/stack/survey.h"
#include "core/stack/time/time_points.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// The names of a folder's image files, in the desktop's order.
absl::StatusOr<std::vector<std::string>> ImageNamesIn(FileSystem& files, const Path& folder);

struct ListedFrames {
  // Its table is arranged in time.
  Survey survey;
  std::vector<std::string> notices;
  Path folder;
  bool desktop_reads_it = false;
};

// The frames of the recording at `place`. Errors and notices do not name it, unless a file of it is at fault.
absl::StatusOr<ListedFrames> ListFramesAt(FileSystem& files, const v1::RecordingPlace& place,
                                          v1::Channel channel, const TimeChoice& choice);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_RECORDING_FILES_H_
