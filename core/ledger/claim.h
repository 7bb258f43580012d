// The lock on an export, and the staging folders under it. Since they lie inside the lock, an owner that was
// displaced can publish nothing more. Calls for different exports, events or attempts may run side by side.

#ifndef SWELLGRID_CORE_LEDGER_CLAIM_H_
#define SWELLGRID_CORE_LEDGER_CLAIM_H_

#include <chrono>
#include <string>

#include "core/base/file_system.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// How often to call RenewClaim, and the silence after which an owner on another host is displaced.
inline constexpr std::chrono::seconds kClaimRenewal{10};
inline constexpr std::chrono::seconds kClaimExpiry{120};

// One try at one of a project's jobs.
struct Attempt {
  // Among the jobs of its kind. An event's is its place in ProjectPlan.events.
  int index = 0;
  int number = 0;
  v1::JobKind kind = v1::JOB_KIND_EVENT;

  // Tells the job from the project's others, in a file's name.
  std::string JobName() const;
};

// Makes the export's folder and takes its lock for this process, sweeping away what a dead owner left. It
// fails while another owner lives. The same `claim.owner()` takes it again at once and finds its staging
// folders as they were.
absl::Status ClaimExport(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim);
// Fails if the claim was lost.
absl::Status RenewClaim(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim);
// Removes the lock with all of its staging folders. It may be repeated.
absl::Status ReleaseClaim(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim);

// An error that names the owner, if one lives. It writes nothing.
absl::Status CheckUnclaimed(FileSystem& files, const Path& export_path);

// A folder that only this claim uses, on the export's file system.
Path ClaimFolder(const v1::ProjectPlan& project, const v1::Claim& claim);
Path StagingPath(const v1::ProjectPlan& project, const v1::Claim& claim, Attempt attempt);
// Makes StagingPath, empty.
absl::Status MakeStaging(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                         Attempt attempt);
// For an attempt that failed or came late. It may be repeated.
absl::Status DiscardStaging(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                            Attempt attempt);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_LEDGER_CLAIM_H_
