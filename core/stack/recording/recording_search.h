// Which recordings a file or a folder holds, where no project says so.

#ifndef SWELLGRID_CORE_STACK_RECORDING_RECORDING_SEARCH_H_
#define SWELLGRID_CORE_STACK_RECORDING_RECORDING_SEARCH_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct FoundRecording {
  v1::RecordingPlace place;
  // Below the folder that was searched, and with a movie's suffix: `day1/slice3.tif`, `day1/frames`. For what
  // was named by itself, its last name. No two of one search are the same.
  Path name;
  // Set for a vendor's format, or a folder that cannot be searched.
  absl::Status fault;
};

struct RecordingSearch {
  // By name.
  std::vector<FoundRecording> recordings;
  // Whether the path is itself the one recording: a movie, or a folder of frames and no other recording.
  bool is_one_recording = false;
  // Of the pictures that were passed over.
  std::vector<std::string> notices;
};

// Whether the name ends as an image's, a video's or a vendor's format's does.
bool IsRecordingFile(std::string_view name);

// `path` is a movie, or a folder that is searched with all below it. The search passes over hidden names, and
// any folder that holds the name `export_mark`. It reads few headers.
RecordingSearch FindRecordings(FileSystem& files, const Path& path, std::string_view export_mark);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_RECORDING_SEARCH_H_
