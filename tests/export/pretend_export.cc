#include "tests/export/pretend_export.h"

#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "core/ledger/plan.h"
#include "core/ledger/publisher.h"
#include "core/outputs/outputs.h"
#include "core/outputs/staged_folder.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

absl::StatusOr<v1::JobResult> RunJob(FileSystem& files, const v1::ProjectPlan& project,
                                     const v1::Claim& claim, Attempt attempt) {
  SG_RETURN_IF_ERROR(MakeStaging(files, project, claim, attempt));
  SG_ASSIGN_OR_RETURN(v1::JobResult result, PretendToWork(files, JobOf(project, claim, attempt)));
  SG_RETURN_IF_ERROR(Publish(files, project, claim, attempt, result));
  return result;
}

}  // namespace

absl::StatusOr<v1::JobResult> PretendToWork(FileSystem& files, const v1::Job& job) {
  StagedFolder folder(files, job.staging_path(), /*flush=*/false);
  const OutputSet outputs = OutputSet::Of(job.outputs());
  const std::string numbers = fmt::format("{} at {} fps\n", job.event_id(), job.settings().fps());
  if (outputs.Has(v1::OUTPUT_BASELINE))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_BASELINE, "baseline/0.png", "pixels"));
  if (outputs.Has(v1::OUTPUT_AREA))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_AREA, "metrics/area.csv", numbers));
  if (outputs.Has(v1::OUTPUT_SPEED)) {
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SPEED, "metrics/speed.csv", numbers));
    if (!job.settings().has_fps())
      SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SPEED, "warnings/stall.txt", numbers));
  }
  if (outputs.HasAny(kMetricOutputs))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SUMMARY, "metrics/summary.csv", numbers));
  if (outputs.Has(v1::OUTPUT_PROJECT))
    SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_PROJECT, ".results/frame_metrics.csv", numbers));
  SG_RETURN_IF_ERROR(folder.Write(v1::OUTPUT_SUMMARY, "event_summary.json", numbers));
  v1::JobResult result;
  for (v1::WrittenFile& file : folder.written()) *result.add_files() = std::move(file);
  if (outputs.Has(v1::OUTPUT_SPEED))
    result.mutable_figures()->set_mean_speed_um_per_sec(100 + job.settings().fps());
  return result;
}

absl::StatusOr<v1::Outcome> Export(FileSystem& files, const v1::Request& request) {
  static int submissions = 0;
  v1::Claim claim;
  claim.set_owner(fmt::format("submission-{}", ++submissions));
  SG_ASSIGN_OR_RETURN(const v1::Plan plan, Admit(files, request));
  v1::Outcome outcome = OutcomeOf(plan);
  for (int i = 0; i < plan.projects_size(); ++i) {
    const v1::ProjectPlan& project = plan.projects(i);
    v1::ProjectOutcome& ended = *outcome.mutable_projects(i);
    if (ended.refused()) continue;
    if (const absl::Status claimed = ClaimExport(files, project, claim); !claimed.ok()) {
      NoteRefusal(claimed, ended);
      continue;
    }
    for (int event = 0; event < project.events_size(); ++event) {
      if (project.events(event).has_job())
        NoteJobEnd(RunJob(files, project, claim, {event, 1}), *ended.mutable_events(event));
    }
    ended = Assemble(files, project, claim, ended);
    ReleaseClaim(files, project, claim).IgnoreError();
  }
  return AssembleCohort(files, plan, claim, outcome);
}

std::string ErrorsOf(const absl::StatusOr<v1::Outcome>& outcome) {
  if (!outcome.ok()) return Message(outcome.status());
  std::string errors = outcome->error();
  for (const v1::ProjectOutcome& project : outcome->projects()) {
    errors += project.error();
    for (const v1::EventOutcome& event : project.events()) errors += event.error();
  }
  return errors;
}

void LetLocksExpire(const Path& folder) {
  if (!std::filesystem::exists(folder)) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().parent_path().filename() != "lock") continue;
    std::filesystem::last_write_time(entry, entry.last_write_time() - 2 * kClaimExpiry);
  }
}

Recording TinyRecording(const Path& folder, uint32_t seed) {
  return Must(WriteRecording(LocalFileSystem(), folder,
                             {.size = {12, 16}, .event_frames = 3, .baseline_frames = 1, .seed = seed}));
}

v1::Request RequestFor(const Path& project, const Path& output) {
  v1::Request request;
  request.add_projects(project.string());
  request.set_output(output.string());
  request.set_only("baseline,speed,project");
  return request;
}

}  // namespace swellgrid
