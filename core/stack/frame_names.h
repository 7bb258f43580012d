// Which files are frames, their order and their names, all as the desktop has them.

#ifndef SWELLGRID_CORE_STACK_FRAME_NAMES_H_
#define SWELLGRID_CORE_STACK_FRAME_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

namespace swellgrid {

// It has a supported suffix in any letter case, and is not hidden.
bool IsFrameFile(std::string_view name);

// Keys compare as their names do in lower case, with runs of digits as numbers of any length.
std::string NaturalKey(std::string_view name);

// `movie.tif_p0003` if the file has several frames.
std::string FrameName(std::string_view file_name, int page, int pages);

// As Python prints a string: `'a_1.tif'`.
std::string PythonText(std::string_view text);

// The SHA-256, in hex, of the names as Python prints a list of them.
std::string NamesDigest(const std::vector<std::string>& names);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_FRAME_NAMES_H_
