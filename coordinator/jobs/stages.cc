#include "coordinator/jobs/stages.h"

#include <algorithm>
#include <new>

#include "coordinator/jobs/job_kinds.h"
#include "coordinator/recordings/recording_admission.h"
#include "core/ledger/pins.h"

namespace swellgrid {
namespace {

absl::Status ListEarlierResults(FileSystem& files, const Path& results, v1::ProjectPlan& project) {
  for (const PlannedJob& job : PlannedJobsOf(project)) {
    const Path folder = results / job.attempt().JobName();
    SG_ASSIGN_OR_RETURN(std::vector<std::string> names, files.List(folder));
    std::ranges::sort(names);
    for (const std::string& name : names) {
      SG_ASSIGN_OR_RETURN(const FileInfo info, files.Stat(folder / name));
      *project.add_earlier_results() = PinnedFile(folder / name, info);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ProjectPlan> NextStage(FileSystem& files, v1::ProjectPlan project, const v1::Claim& claim,
                                          const Path& results) try {
  project.clear_earlier_results();
  if (project.stage() == v1::STAGE_SCAN) {
    SG_RETURN_IF_ERROR(ListEarlierResults(files, results, project));
    project.set_stage(v1::STAGE_FIND);
  } else if (project.export_path().empty()) {
    SG_RETURN_IF_ERROR(AdmitWaves(files, results / Attempt{.kind = v1::JOB_KIND_FIND}.JobName(), project));
  } else {
    SG_RETURN_IF_ERROR(AdmitNewWaves(files, claim, project));
  }
  return project;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("there is not enough memory to read the project of its waves");
}

}  // namespace swellgrid
