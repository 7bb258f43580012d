#ifndef SWELLGRID_CORE_STACK_PLACE_SHARED_FOLDER_H_
#define SWELLGRID_CORE_STACK_PLACE_SHARED_FOLDER_H_

#include <vector>

#include "core/project/project.h"
#include "core/stack/stored_path.h"

namespace swellgrid {

// `folder` lies beside the project, and was found only by the last name in its stored path. Refuses it if
// another project there, which stores another path, comes to the same folder and fits the same frames.
absl::Status CheckFolderIsNoOthers(FileSystem& files, const Project& project, const Path& folder,
                                   const std::vector<Remap>& remaps);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_PLACE_SHARED_FOLDER_H_
