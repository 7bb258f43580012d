// How the coordinator reaches a user's files. This is all that differs between `run` and the daemon.

#ifndef SWELLGRID_COORDINATOR_FILES_USER_FILES_H_
#define SWELLGRID_COORDINATOR_FILES_USER_FILES_H_

#include <functional>
#include <memory>
#include <stop_token>

#include "core/service/confined_file_system.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

// It may be shared between threads.
class UserFiles {
 public:
  virtual ~UserFiles() = default;

  // The folders that a submission of this user's may use. It fails if the request names a path outside them.
  virtual absl::StatusOr<Roots> RootsFor(const v1::Identity& user, const v1::Request& request) const = 0;
  virtual std::shared_ptr<FileSystem> FilesWithin(const Roots& roots) const = 0;
  // Whether results are on disk before they count as done.
  virtual bool flushes() const = 0;

  v1::Claim ClaimOf(const v1::SubmissionRecord& record) const {
    v1::Claim claim;
    // With the round in it, a worker left over from before a retry finds none of its staging folders.
    claim.set_owner(fmt::format("{}-{}", record.status().id(), record.round()));
    claim.set_flush(flushes());
    return claim;
  }

  // As in admission/, jobs/ and assembly/, but they give up soon after `stop` is requested.
  virtual absl::StatusOr<v1::Plan> Admit(const Roots& roots, const v1::Request& request,
                                         std::stop_token stop) = 0;
  virtual absl::StatusOr<v1::ProjectPlan> NextStage(const Roots& roots, const v1::ProjectPlan& project,
                                                    const v1::Claim& claim, const Path& results,
                                                    std::stop_token stop) = 0;
  virtual v1::ProjectOutcome Assemble(const Roots& roots, const v1::ProjectPlan& project,
                                      const v1::Claim& claim, v1::ProjectOutcome outcome,
                                      std::stop_token stop) = 0;
  virtual v1::Outcome AssembleCohort(const Roots& roots, const v1::Plan& plan, const v1::Claim& claim,
                                     v1::Outcome outcome, std::stop_token stop) = 0;
};

// Gives the files for one step, which should fail soon after `stop` is requested.
using OpenFiles = std::function<std::shared_ptr<FileSystem>(std::stop_token stop)>;
// All the files of this process's account.
std::shared_ptr<FileSystem> OwnFiles(std::stop_token stop);

// For `run`: in this process. `interrupt` ends an admission too.
std::unique_ptr<UserFiles> MakeLocalUserFiles(std::stop_token interrupt, OpenFiles open_files = OwnFiles);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_FILES_USER_FILES_H_
