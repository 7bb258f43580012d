#ifndef SWELLGRID_COORDINATOR_FILES_CONFINED_USER_FILES_H_
#define SWELLGRID_COORDINATOR_FILES_CONFINED_USER_FILES_H_

#include <vector>

#include "coordinator/files/user_files.h"

namespace swellgrid {

// For the daemon: within the data roots, never in the state folder, with admission and assembly in a child
// process that may use `task_memory_bytes`. It fails if a data root is not a folder.
absl::StatusOr<std::unique_ptr<UserFiles>> MakeConfinedUserFiles(const std::vector<Path>& data_roots,
                                                                 const Path& state, const Path& slurm_folder,
                                                                 uint64_t task_memory_bytes);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_FILES_CONFINED_USER_FILES_H_
