// The SHA-256 of each source file, for the manifest. An export's record keeps them while the files stay the
// same.

#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_SOURCE_HASHES_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_SOURCE_HASHES_H_

#include <span>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

bool ListsSourceHashes(const v1::ProjectPlan& project);

// Sets `project.unhashed_files`, which hash jobs then read beside the events' jobs.
void PlanSourceHashes(FileSystem& files, v1::ProjectPlan& project);
// The table with only those of its files, and no frames.
v1::FrameTable OnlyFiles(const v1::FrameTable& table, std::span<const int> indices);
// Keeps what a hash job found for the files with those indices, until the claim is released.
absl::Status KeepSourceHashes(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                              std::span<const int> indices, const v1::JobResult& result);

// One for each of the stack's files, in hex. It reads the files that no job has, and leaves `record`
// knowing them all.
absl::StatusOr<std::vector<std::string>> SourceHashes(FileSystem& files, const v1::ProjectPlan& project,
                                                      const v1::Claim& claim, v1::ExportRecord& record);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_SOURCE_HASHES_H_
