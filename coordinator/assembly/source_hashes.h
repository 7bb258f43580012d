// The SHA-256 of each source file, for the manifest. An export's record keeps them while the files stay the
// same.

#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_SOURCE_HASHES_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_SOURCE_HASHES_H_

#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

bool ListsSourceHashes(const v1::ProjectPlan& project);

// May be called beside a claimed project's jobs, so that Assemble need not hash after them: one large file
// keeps only one core busy. Whatever goes wrong here, Assemble tries again and reports.
void HashSourcesAhead(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim);

// One for each of the stack's files, in hex. It leaves `record` knowing them all.
absl::StatusOr<std::vector<std::string>> SourceHashes(FileSystem& files, const v1::ProjectPlan& project,
                                                      const v1::Claim& claim, v1::ExportRecord& record);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_SOURCE_HASHES_H_
