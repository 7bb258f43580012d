#include "coordinator/recordings/found_project.h"

#include <algorithm>

#include "coordinator/jobs/result_folder.h"
#include "core/ledger/nfs_steps.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/ledger/replacement.h"
#include "core/outputs/finding_files.h"

namespace swellgrid {
namespace {

constexpr std::string_view kFoundRecordName = "record";

uint64_t PlacePinOf(const v1::ProjectPlan& recording) {
  return Pin(recording.recording().facts().stack_json()).value();
}

}  // namespace

Path FoundFolderOf(const v1::ProjectPlan& recording) {
  return Path(recording.export_path()) / kHiddenFolder / "found";
}

absl::Status PublishFoundProject(FileSystem& files, const v1::ProjectPlan& recording, const v1::Claim& claim,
                                 Attempt attempt, const v1::JobResult& result) {
  if (result.files_size() != 1 || result.files(0).path() != kFoundProjectName)
    return BadInput("the worker did not write the project");
  const Path staging = StagingPath(recording, claim, attempt);
  SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> staged, StatIfThere(files, staging / kFoundProjectName));
  if (staged) {
    v1::FoundRecord record;
    *record.mutable_inputs() = recording.recording().inputs();
    *record.mutable_project() = EntryFor(result.files(0), *staged, PlacePinOf(recording), claim.flush());
    *record.mutable_notices() = result.notices();
    SG_RETURN_IF_ERROR(RemoveIfThere(files, staging / kFoundRecordName));
    SG_RETURN_IF_ERROR(WriteRecord(files, record, staging / kFoundRecordName, claim.flush()));
    if (claim.flush()) SG_RETURN_IF_ERROR(files.FlushFolder(staging));
  }
  return MoveResultFolder(files, staging, FoundFolderOf(recording), result, claim.flush());
}

absl::StatusOr<std::optional<v1::FoundRecord>> RecordOfFoundProject(FileSystem& files,
                                                                    const v1::ProjectPlan& recording) {
  const Path folder = FoundFolderOf(recording);
  SG_ASSIGN_OR_RETURN(v1::FoundRecord record, ReadFoundRecord(files, folder / kFoundRecordName));
  if (record.project().written().path() != kFoundProjectName) return std::nullopt;
  SG_ASSIGN_OR_RETURN(const Condition condition, ConditionOf(files, folder, record.project()));
  if (condition != Condition::kIntact) return std::nullopt;
  return record;
}

bool NamesPlaceOf(const v1::FoundRecord& record, const v1::ProjectPlan& recording) {
  return record.project().pin() == PlacePinOf(recording);
}

std::vector<std::string> ChangedFindingInputs(const v1::FindingInputs& then, const v1::FindingInputs& now) {
  std::vector<std::string> names;
  for (const auto& [name, digest] : now.digests()) {
    const auto earlier = then.digests().find(name);
    if (earlier == then.digests().end() || earlier->second != digest) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace swellgrid
