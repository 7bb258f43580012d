// Paths that a project stored on another computer, often with another operating system.

#ifndef SWELLGRID_CORE_STACK_STORED_PATH_H_
#define SWELLGRID_CORE_STACK_STORED_PATH_H_

#include <string>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

// `--remap OLD=NEW`: a stored path that starts with the folder OLD is looked for under NEW. `\` and `/` are
// alike, and so are composed and decomposed accents; in a Windows path, letter cases are too.
struct Remap {
  std::string from;
  Path to;
};

// Where a path stored in `project` may be on this computer, likeliest first: remapped, as it is, beside the
// project. All are absolute. Nothing is probed.
std::vector<Path> PlacesOf(const std::string& stored_path, const Path& project,
                           const std::vector<Remap>& remaps);

// The two parts of that list.
std::vector<Path> StatedPlacesOf(const std::string& stored_path, const Path& project,
                                 const std::vector<Remap>& remaps);
std::vector<Path> PlacesBeside(const std::string& stored_path, const Path& project);

// Absolute, without `.` or a last slash. `..` stays, since what comes before it may be a link.
Path AbsolutePath(const Path& path);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_STORED_PATH_H_
