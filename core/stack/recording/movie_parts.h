// Which movie files of a folder are one recording: its parts in time, or its channels.

#ifndef SWELLGRID_CORE_STACK_RECORDING_MOVIE_PARTS_H_
#define SWELLGRID_CORE_STACK_RECORDING_MOVIE_PARTS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

// The same for names that differ only in their channel, or in a number that may be a part's.
std::string FamilyOf(std::string_view name);

// Whether it is named as rigs name the parts of one recording.
bool HasNameOfPart(std::string_view name);

// Puts names of one family in the order of time, and those of one time in the order of their channels.
void SortFamily(std::vector<std::string>& names);

// Divides sorted names of one family, all movies in `folder`, into recordings. Parts are joined if they are
// named as a rig names the parts of one recording, if their clock runs on, or if the picture does in
// mid-change.
std::vector<std::span<const std::string>> RecordingsAmong(FileSystem& files, const Path& folder,
                                                          std::span<const std::string> family);

// The one of those that holds `family[place]`.
std::span<const std::string> RecordingAt(FileSystem& files, const Path& folder,
                                         std::span<const std::string> family, size_t place);

// Refuses the sorted names of one recording if their numbers show that a part is missing.
absl::Status CheckNoPartMissing(std::span<const std::string> parts);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_RECORDING_MOVIE_PARTS_H_
