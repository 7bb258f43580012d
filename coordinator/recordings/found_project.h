// The project of a recording's waves, as its export keeps it: hidden, and apart from the written project that
// the user may edit. While it is up to date, a run goes straight to the events.

#ifndef SWELLGRID_COORDINATOR_RECORDINGS_FOUND_PROJECT_H_
#define SWELLGRID_COORDINATOR_RECORDINGS_FOUND_PROJECT_H_

#include <optional>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/ledger/claim.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

// It holds kFoundProjectName and its record.
Path FoundFolderOf(const v1::ProjectPlan& recording);

// A find job's result takes the place of what the export had.
absl::Status PublishFoundProject(FileSystem& files, const v1::ProjectPlan& recording, const v1::Claim& claim,
                                 Attempt attempt, const v1::JobResult& result);

// Nothing if the export has no such project, or it is damaged.
absl::StatusOr<std::optional<v1::FoundRecord>> RecordOfFoundProject(FileSystem& files,
                                                                    const v1::ProjectPlan& recording);

// False once the recording has been moved.
bool NamesPlaceOf(const v1::FoundRecord& record, const v1::ProjectPlan& recording);

// The names of those that differ, in order.
std::vector<std::string> ChangedFindingInputs(const v1::FindingInputs& then, const v1::FindingInputs& now);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_RECORDINGS_FOUND_PROJECT_H_
