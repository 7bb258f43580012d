// All that the coordinator knows of each kind of job. The queue, the store and the transfers go by these
// rows, and treat all kinds alike.

#ifndef SWELLGRID_COORDINATOR_JOBS_JOB_KINDS_H_
#define SWELLGRID_COORDINATOR_JOBS_JOB_KINDS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/file_system.h"
#include "core/ledger/claim.h"
#include "swellgrid/v1/plan.pb.h"

namespace swellgrid {

// What the queue needs of a job before it runs.
struct PlannedJob {
  v1::JobKind kind = v1::JOB_KIND_EVENT;
  // Among the project's jobs of its kind.
  int index = 0;
  // What its progress counts up to.
  int frames = 0;
  // About how much it reads. Longer jobs go first.
  int64_t pixels = 0;
  uint64_t memory_bytes = 0;

  Attempt attempt() const { return {.index = index, .kind = kind}; }
};

// What fails when a job does.
enum class FailureScope {
  kEvent,
  // It goes on to no other stage, and is not assembled.
  kProject,
  // Assembly does the work again, and reports it if that fails too.
  kNothing,
};

// The functions are references, so a row that lacks one does not compile.
struct JobKindRow {
  v1::JobKind kind;
  v1::Stage stage;
  FailureScope failure_scope;
  // Lists the project's jobs of this kind, with their index, frames and pixels.
  std::vector<PlannedJob> (&list)(const v1::ProjectPlan& project);
  // One of them, but for its kind and its staging folder.
  v1::Job (&make)(const v1::ProjectPlan& project, int index);
  // For messages: `event "SD 2"`.
  std::string (&describe)(const v1::ProjectPlan& project, int index);
  // Puts an attempt's result where later steps find it. `result` is not trusted. It may be repeated.
  absl::Status (&publish)(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                          Attempt attempt, const v1::JobResult& result);
};

const JobKindRow& RowOf(v1::JobKind kind);

// The jobs of the stage that the project is in, kind after kind.
std::vector<PlannedJob> PlannedJobsOf(const v1::ProjectPlan& project);

// The whole job, with the attempt's staging folder.
v1::Job JobOf(const v1::ProjectPlan& project, const v1::Claim& claim, Attempt attempt);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_JOBS_JOB_KINDS_H_
