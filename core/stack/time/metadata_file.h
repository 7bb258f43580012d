// Where Micro-Manager saves a file for each frame, it lists their times and scale in a file beside them.

#ifndef SWELLGRID_CORE_STACK_TIME_METADATA_FILE_H_
#define SWELLGRID_CORE_STACK_TIME_METADATA_FILE_H_

#include "core/stack/survey.h"

namespace swellgrid {

inline constexpr const char* kMetadataFile = "metadata.txt";

// Each adds what that file says to a survey that has no times of its own: of a folder, or of the frames that
// a project embeds. A file that a crash cut short counts as far as it goes.
absl::Status AddMetadataFile(FileSystem& files, const Path& folder, Survey& survey);
absl::Status AddMetadataFile(const Archive& project, Survey& survey);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIME_METADATA_FILE_H_
