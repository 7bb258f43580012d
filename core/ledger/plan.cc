#include "core/ledger/plan.h"

#include "core/stack/stack.h"

namespace swellgrid {
namespace {

v1::ProjectOutcome::Finding FindingOf(const v1::ProjectPlan& project) {
  if (!project.has_recording()) return v1::ProjectOutcome::FINDING_NONE;
  if (project.stage() != v1::STAGE_EXPORT) return v1::ProjectOutcome::FINDING_PENDING;
  return project.recording().found_earlier() ? v1::ProjectOutcome::FINDING_UP_TO_DATE
                                             : v1::ProjectOutcome::FINDING_DONE;
}

}  // namespace

v1::Job EventJobOf(const v1::ProjectPlan& project, int index) {
  const v1::EventPlan& event = project.events(index);
  const FrameIndex last(event.outcome().last_frame());
  v1::Job job = event.job();
  FrameRange frames{last - (event.job_frames() - 1), last};
  if (!job.read_frames().empty())
    frames = {FrameIndex(job.read_frames(0)), FrameIndex(*job.read_frames().rbegin())};
  *job.mutable_frames() = SliceOf(project.frames(), frames);
  return job;
}

v1::FrameTable FramesReadBy(const v1::Job& job) {
  const v1::FrameTable& all = job.frames();
  v1::FrameTable read = all;
  if (job.read_frames().empty()) return read;
  read.clear_frames();
  for (const int64_t frame : job.read_frames()) {
    if (const int64_t place = frame - all.first_frame(); place >= 0 && place < all.frames_size())
      *read.add_frames() = all.frames(place);
  }
  const FrameIndex first(read.first_frame());
  return SliceOf(read, {first, first + (read.frames_size() - 1)});
}

v1::ProjectOutcome OutcomeOf(const v1::ProjectPlan& project) {
  v1::ProjectOutcome outcome;
  outcome.set_project_path(project.project().path());
  outcome.set_name(project.name());
  outcome.set_export_path(project.export_path());
  outcome.set_finding(FindingOf(project));
  outcome.set_error(project.refusal().empty() ? project.error() : project.refusal());
  outcome.set_refused(!project.refusal().empty());
  *outcome.mutable_notices() = project.notices();
  for (const v1::EventPlan& event : project.events()) *outcome.add_events() = event.outcome();
  return outcome;
}

v1::Outcome OutcomeOf(const v1::Plan& plan) {
  v1::Outcome outcome;
  *outcome.mutable_notices() = plan.search_notices();
  outcome.mutable_notices()->MergeFrom(plan.notices());
  for (const v1::ProjectPlan& project : plan.projects()) *outcome.add_projects() = OutcomeOf(project);
  return outcome;
}

std::string FirstFailureOf(const v1::ProjectPlan& project) {
  for (const v1::EventPlan& event : project.events()) {
    if (event.outcome().state() != v1::EventOutcome::STATE_FAILED) continue;
    return fmt::format("{}: event \"{}\": {}", project.name(), event.outcome().label(),
                       event.outcome().error());
  }
  return project.refusal();
}

void NoteJobEnd(const absl::StatusOr<v1::JobResult>& end, v1::EventOutcome& event) {
  event.set_state(end.ok() ? v1::EventOutcome::STATE_DONE : v1::EventOutcome::STATE_FAILED);
  event.set_error(Message(end.status()));
  if (!end.ok()) return;
  *event.mutable_figures() = end->figures();
  event.set_backend(end->backend());
  event.set_fallback_reason(end->fallback_reason());
  *event.mutable_stage_seconds() = end->stage_seconds();
}

void NoteRefusal(const absl::Status& cause, v1::ProjectOutcome& project) {
  project.set_error(Message(Within(project.name(), cause)));
  project.set_refused(true);
  project.clear_events();
  project.clear_notices();
}

}  // namespace swellgrid
