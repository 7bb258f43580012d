// Where the results of one project of a submission go: into the user's export, or, for an upload, into the
// state folder until the user fetches them. It may be shared between threads, and every step may be repeated
// after a crash.

#ifndef SWELLGRID_COORDINATOR_QUEUE_DESTINATION_H_
#define SWELLGRID_COORDINATOR_QUEUE_DESTINATION_H_

#include <memory>
#include <stop_token>

#include "coordinator/files/user_files.h"
#include "core/ledger/claim.h"

namespace swellgrid {

class Destination {
 public:
  virtual ~Destination() = default;

  // Claims it, or keeps the claim alive. After Release it does nothing.
  virtual absl::Status Keep() = 0;
  // Gives it up, and removes every staging folder.
  virtual absl::Status Release() = 0;
  // For a submission that is refused after all: releases it, and removes what claiming it made.
  virtual void Withdraw() { Release().IgnoreError(); }

  // Gives all of the assignment but its key. It may be repeated while the worker writes.
  virtual absl::StatusOr<v1::Assignment> Stage(const v1::ProjectPlan& plan, Attempt attempt) = 0;
  // Before a file from the worker is written into the staging folder.
  virtual absl::Status Receive(Attempt attempt) = 0;
  virtual Path StagingOf(Attempt attempt) const = 0;
  virtual absl::Status Publish(const v1::ProjectPlan& plan, Attempt attempt, const v1::JobResult& result) = 0;
  virtual absl::StatusOr<v1::ProjectPlan> NextStage(const v1::ProjectPlan& plan, std::stop_token stop) = 0;
  virtual v1::ProjectOutcome Assemble(const v1::ProjectPlan& plan, v1::ProjectOutcome outcome,
                                      std::stop_token stop) = 0;
};

// `head` is the plan, which need not have its frames and events. `user_files` must outlive the result.
std::unique_ptr<Destination> MakeExportDestination(UserFiles& user_files, const v1::SubmissionRecord& record,
                                                   v1::ProjectPlan head);

// A job's result ends up at HeldResultPath. `held` is the folder of all submissions' results.
std::unique_ptr<Destination> MakeHeldDestination(UserFiles& user_files, const Path& held,
                                                 const std::string& id, int project);
Path HeldResultPath(const Path& held, const std::string& id, int project, Attempt attempt);

// Refuses a name from a worker that could lead out of its staging folder.
absl::Status CheckStagedName(const std::string& name);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_DESTINATION_H_
