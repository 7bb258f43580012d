#ifndef SWELLGRID_CORE_PROJECT_WRITING_PROJECT_UPGRADE_H_
#define SWELLGRID_CORE_PROJECT_WRITING_PROJECT_UPGRADE_H_

#include <map>
#include <string>

#include "core/project/writing/project_writer.h"

namespace swellgrid {

// The entry that a source file is embedded as.
std::string EmbeddedEntryOf(const Path& source);

// The JSON entries that must be replaced or added, by name, so that the desktop app reads the project as we
// do. An event that fails CheckEvent keeps its masks and prompts as they are.
absl::StatusOr<std::map<std::string, std::string>> UpgradedEntries(const Project& project,
                                                                   const ProjectAdditions& additions);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_WRITING_PROJECT_UPGRADE_H_
