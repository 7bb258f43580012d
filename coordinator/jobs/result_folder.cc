#include "coordinator/jobs/result_folder.h"

#include <optional>

#include "core/ledger/nfs_steps.h"

namespace swellgrid {

absl::Status MoveResultFolder(FileSystem& files, const Path& staging, const Path& target,
                              const v1::JobResult& result, bool flush) {
  SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> staged, StatIfThere(files, staging));
  if (staged) {
    SG_RETURN_IF_ERROR(files.RemoveTree(target));
    SG_RETURN_IF_ERROR(Move(files, staging, target));
  }
  for (const v1::WrittenFile& file : result.files()) {
    SG_ASSIGN_OR_RETURN(const FileInfo found, files.LinkStat(target / file.path()));
    if (found.kind != FileInfo::Kind::kFile || found.size != file.size())
      return absl::DataLossError(file.path() + " did not arrive whole");
  }
  return flush ? files.FlushFolder(target.parent_path()) : absl::OkStatus();
}

absl::Status KeepForNextStage(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                              Attempt attempt, const v1::JobResult& result) {
  return MoveResultFolder(files, StagingPath(project, claim, attempt),
                          ClaimFolder(project, claim) / attempt.JobName(), result, claim.flush());
}

}  // namespace swellgrid
