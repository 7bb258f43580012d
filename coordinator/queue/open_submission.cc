#include "coordinator/queue/open_submission.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "core/base/process/heap.h"
#include "core/ledger/plan.h"
#include "core/service/monitoring/log.h"

namespace swellgrid {
namespace {

using std::chrono::milliseconds;

// A worker that has not yet heard of a cancellation may add a file to a folder while it is being removed.
absl::Status ReleaseInsisting(Destination& destination) {
  absl::Status released = destination.Release();
  for (milliseconds pause(20); absl::IsFailedPrecondition(released) && pause < milliseconds(1000);
       pause *= 2) {
    std::this_thread::sleep_for(pause);
    released = destination.Release();
  }
  return released;
}

absl::Status CheckFileNames(const v1::JobResult& result) {
  for (const v1::WrittenFile& file : result.files()) SG_RETURN_IF_ERROR(CheckStagedName(file.path()));
  return absl::OkStatus();
}

void CountState(JobPlace job, JobState state, v1::SubmissionStatus& status) {
  const bool done = state == JobState::kDone;
  const bool failed = state == JobState::kFailed;
  status.set_jobs_done(status.jobs_done() + done);
  status.set_jobs_failed(status.jobs_failed() + failed);
  status.set_events_ended(status.events_ended() + (job.kind == v1::JOB_KIND_EVENT && (done || failed)));
}

}  // namespace

OpenSubmission::OpenSubmission(const Dependencies& dependencies, const StoredSubmission& stored,
                               Destinations destinations)
    : dependencies_(dependencies),
      opened_(stored.record),
      destinations_(std::move(destinations)),
      files_(opened_.status().uploaded() ? std::make_shared<PosixFileSystem>()
                                         : dependencies.user_files.FilesWithin(opened_.roots())),
      record_(stored.record),
      open_jobs_(stored.projects.size()),
      open_projects_(std::ranges::count(stored.projects, false, &StoredProject::ended)) {
  v1::SubmissionStatus& status = *record_.mutable_status();
  status.clear_jobs();
  status.clear_jobs_running();
  status.clear_jobs_done();
  status.clear_jobs_failed();
  status.clear_events();
  status.clear_events_ended();
  status.clear_frames();
  status.clear_frames_done();
  for (const StoredJob& job : stored.jobs) CountJob(job);
  for (int project = 0; project < std::ssize(stored.projects); ++project) {
    const auto& [head, ended] = stored.projects[project];
    if (!ended && head.stage() != v1::STAGE_EXPORT) finding_.insert(project);
  }
  if (record_.cancelled()) stop_assembly_.request_stop();
}

void OpenSubmission::CountJob(const StoredJob& job) {
  v1::SubmissionStatus& status = *record_.mutable_status();
  status.set_jobs(status.jobs() + 1);
  status.set_events(status.events() + (job.place.kind == v1::JOB_KIND_EVENT));
  status.set_frames(status.frames() + job.place.frames);
  if (job.state != JobState::kOpen) status.set_frames_done(status.frames_done() + job.place.frames);
  CountState(job.place, job.state, status);
  if (job.state == JobState::kAccepted || (job.state == JobState::kOpen && !record_.cancelled()))
    ++open_jobs_[job.place.project];
}

void OpenSubmission::Resume(const StoredSubmission& stored) {
  const std::scoped_lock lock(mutex_);
  if (open_projects_ == 0) dependencies_.assembly.Add([self = shared_from_this()] { self->EndSubmission(); });
  for (int project = 0; project < std::ssize(stored.projects); ++project) {
    if (!stored.projects[project].ended && open_jobs_[project] == 0) EndStageSoon(project);
  }
  for (const StoredJob& job : stored.jobs) {
    if (job.state != JobState::kAccepted) continue;
    dependencies_.publishing.Add([this, self = shared_from_this(), job] {
      const auto found = dependencies_.store.EndOf(opened_.status().id(), job.place.id);
      Publish(job.place, job.ticket.attempts, found.ok() ? ResultOf(found->end) : found.status());
    });
  }
}

v1::SubmissionStatus OpenSubmission::Status(milliseconds hold) {
  std::unique_lock lock(mutex_);
  if (hold.count() > 0) ended_changed_.wait_for(lock, dependencies_.shutdown, hold, [&] { return ended_; });
  v1::SubmissionStatus status = record_.status();
  if (ended_) return status;
  const int unplaced = status.jobs() - status.jobs_done() - status.jobs_failed();
  const bool waiting = status.jobs_running() == 0 && unplaced > 0 && !record_.cancelled();
  status.set_state(waiting ? v1::SubmissionStatus::STATE_WAITING : v1::SubmissionStatus::STATE_RUNNING);
  status.set_recordings_pending(finding_.size());
  status.clear_ended_at();
  return status;
}

int OpenSubmission::open_jobs() {
  const std::scoped_lock lock(mutex_);
  return std::reduce(open_jobs_.begin(), open_jobs_.end());
}

absl::StatusOr<v1::Assignment> OpenSubmission::Stage(JobPlace job, int attempt) {
  SG_ASSIGN_OR_RETURN(const auto plan, dependencies_.store.PlanOf(opened_, job.project));
  SG_ASSIGN_OR_RETURN(v1::Assignment assignment,
                      destination(job.project).Stage(*plan, job.AttemptNumber(attempt)));
  assignment.mutable_key()->set_job(job.id);
  assignment.mutable_key()->set_number(attempt);
  assignment.set_submission_id(opened_.status().id());
  return assignment;
}

void OpenSubmission::Discard(JobPlace job, int attempt) {
  dependencies_.publishing.Add([this, self = shared_from_this(), job, attempt] {
    // Until the attempt's end is on disk, a restart would let its worker carry on. What is left goes with the
    // claim.
    if (Commit())
      files_->RemoveTree(destination(job.project).StagingOf(job.AttemptNumber(attempt))).IgnoreError();
  });
}

void OpenSubmission::NoteRunning(int more_jobs, int more_frames_done) {
  const std::scoped_lock lock(mutex_);
  v1::SubmissionStatus& status = *record_.mutable_status();
  status.set_jobs_running(status.jobs_running() + more_jobs);
  status.set_frames_done(status.frames_done() + more_frames_done);
}

void OpenSubmission::End(JobPlace job, int attempt, v1::JobEnd end) {
  if (const absl::Status names = CheckFileNames(end.result()); !names.ok()) end.set_error(Message(names));
  NoteRunning(0, job.frames);
  const auto freeing = std::make_shared<PromptFreeing>(end.result().files_size());
  // A failure is first stored like a result, so that its reason is worked out off the caller's thread.
  dependencies_.store.NoteEnd(job.id, JobState::kAccepted, end);
  dependencies_.publishing.Add(
      [this, self = shared_from_this(), job, attempt, freeing, end = std::move(end)]() mutable {
        if (Commit()) Publish(job, attempt, ResultOf(std::move(end)));
      });
}

void OpenSubmission::Publish(JobPlace job, int attempt, const absl::StatusOr<v1::JobResult>& result) {
  const auto plan = dependencies_.store.PlanOf(opened_, job.project);
  absl::Status status = result.ok() ? plan.status() : result.status();
  if (status.ok()) status = destination(job.project).Publish(**plan, job.AttemptNumber(attempt), *result);
  ReturnFreedMemory(job.frames);
  if (!status.ok()) return Fail(job, attempt, status);
  dependencies_.store.NotePublished(job.id);
  if (opened_.status().uploaded()) dependencies_.store.NoteHeld(opened_.status().id(), *result);
  dependencies_.metrics.jobs_finished.Add({{"outcome", "done"}});
  CountEnd(job, JobState::kDone);
}

void OpenSubmission::Fail(JobPlace job, int attempt, const absl::Status& cause) {
  const auto plan = dependencies_.store.PlanOf(opened_, job.project);
  const std::string reason = plan.ok() ? FailureMessage(**plan, job, Message(cause)) : Message(cause);
  if (RowOf(job.kind).failure_scope == FailureScope::kNothing) {
    Log("submission {}: {}", opened_.status().id(), reason);
  } else {
    NoteFailure(reason);
  }
  v1::JobEnd end;
  end.set_error(Message(cause));
  dependencies_.store.NoteEnd(job.id, JobState::kFailed, end);
  // At once, since the cause may be a full disk.
  files_->RemoveTree(destination(job.project).StagingOf(job.AttemptNumber(attempt))).IgnoreError();
  dependencies_.metrics.jobs_finished.Add({{"outcome", "failed"}});
  CountEnd(job, JobState::kFailed);
}

void OpenSubmission::NoteFailure(const std::string& reason) {
  Log("submission {}: {}", opened_.status().id(), reason);
  const std::scoped_lock lock(mutex_);
  if (!record_.status().reason().empty()) return;
  record_.mutable_status()->set_reason(reason);
  dependencies_.store.NoteRecord(record_);
}

void OpenSubmission::Abandon(JobPlace job) { CountEnd(job, JobState::kOpen); }

void OpenSubmission::CountEnd(JobPlace job, JobState state) {
  const std::scoped_lock lock(mutex_);
  CountState(job, state, *record_.mutable_status());
  if (--open_jobs_[job.project] == 0) EndStageSoon(job.project);
}

void OpenSubmission::Cancel() {
  {
    const std::scoped_lock lock(mutex_);
    if (record_.status().ended_at() != 0) return;
    record_.set_cancelled(true);
    dependencies_.store.NoteRecord(record_);
  }
  stop_assembly_.request_stop();
}

void OpenSubmission::KeepClaims() {
  for (const auto& destination : destinations_) {
    const absl::Status kept = destination ? destination->Keep() : absl::OkStatus();
    if (!kept.ok()) Log("submission {}: {}", opened_.status().id(), Message(kept));
  }
}

bool OpenSubmission::CountStage(int project, const std::vector<StoredJob>& jobs) {
  const std::scoped_lock lock(mutex_);
  for (const StoredJob& job : jobs) CountJob(job);
  if (open_jobs_[project] == 0) EndStageSoon(project);
  return !record_.cancelled();
}

void OpenSubmission::EndStageSoon(int project) {
  // A cancellation does not wait behind other users' assemblies.
  BackgroundTasks& tasks = record_.cancelled() ? dependencies_.publishing : dependencies_.assembly;
  tasks.Add([self = shared_from_this(), project] { self->EndStage(project); });
}

void OpenSubmission::EndStage(int project) {
  if (!Commit()) return;
  absl::StatusOr<std::optional<v1::ProjectOutcome>> concluded = ConcludeStage(project);
  if (dependencies_.shutdown.stop_requested()) return;
  if (!concluded.ok()) {
    v1::ProjectOutcome failed;
    failed.set_error(Message(concluded.status()));
    EndProject(project, std::move(failed));
  } else if (std::optional<v1::ProjectOutcome>& outcome = *concluded) {
    EndProject(project, *std::move(outcome));
  }
}

absl::StatusOr<std::optional<v1::ProjectOutcome>> OpenSubmission::ConcludeStage(int project) {
  SG_ASSIGN_OR_RETURN(const auto plan, dependencies_.store.PlanOf(opened_, project));
  const PromptFreeing freeing(plan->stage() == v1::STAGE_EXPORT ? plan->frames().frames_size() : 0);
  SG_ASSIGN_OR_RETURN(v1::ProjectOutcome outcome, dependencies_.store.OutcomeOf(opened_, project));
  const std::stop_callback on_shutdown(dependencies_.shutdown, [&] { stop_assembly_.request_stop(); });
  if (stop_assembly_.stop_requested() || !outcome.error().empty()) return outcome;
  if (plan->stage() == v1::STAGE_EXPORT) {
    v1::ProjectOutcome assembled = destination(project).Assemble(*plan, outcome, stop_assembly_.get_token());
    return stop_assembly_.stop_requested() ? outcome : assembled;
  }
  const absl::Status begun = BeginNextStage(project, *plan);
  if (begun.ok()) return std::nullopt;
  if (!stop_assembly_.stop_requested()) outcome.set_error(Message(Within(plan->name(), begun)));
  return outcome;
}

absl::Status OpenSubmission::BeginNextStage(int project, const v1::ProjectPlan& plan) {
  SG_ASSIGN_OR_RETURN(const v1::ProjectPlan next,
                      destination(project).NextStage(plan, stop_assembly_.get_token()));
  Store& store = dependencies_.store;
  const std::vector<StoredJob> jobs = store.NewJobs(opened_.status().user(), project, next);
  if (!WriteInsisting([&] { return store.PutNextStage(opened_, project, next, jobs); }))
    return absl::CancelledError("the coordinator is shutting down");
  if (const std::string failure = FirstFailureOf(next); !failure.empty()) NoteFailure(failure);
  if (next.stage() == v1::STAGE_EXPORT) {
    const std::scoped_lock lock(mutex_);
    finding_.erase(project);
  }
  Log("submission {}: {} {}", opened_.status().id(), plan.name(),
      next.stage() == v1::STAGE_FIND ? "is scanned" : "is searched for waves");
  dependencies_.add_stage(opened_.status().id(), project, jobs);
  return absl::OkStatus();
}

void OpenSubmission::EndProject(int project, v1::ProjectOutcome outcome) {
  if (const absl::Status released = ReleaseInsisting(destination(project)); !released.ok()) {
    outcome.add_notices("the export's lock could not be removed: " + Message(released));
  }
  if (!outcome.error().empty()) NoteFailure(outcome.error());
  dependencies_.store.NoteOutcome(opened_.status().id(), project, outcome,
                                  /*keep_jobs=*/opened_.status().uploaded());
  std::unique_lock lock(mutex_);
  finding_.erase(project);
  if (--open_projects_ > 0) return;
  lock.unlock();
  EndSubmission();
}

absl::StatusOr<v1::Outcome> OpenSubmission::AssembleCohort() {
  const std::stop_callback on_shutdown(dependencies_.shutdown, [&] { stop_assembly_.request_stop(); });
  v1::Outcome admitted = OutcomeOf(opened_.plan());
  if (!Commit() || stop_assembly_.stop_requested() || opened_.status().uploaded()) return admitted;
  SG_ASSIGN_OR_RETURN(StoredSubmission stored, dependencies_.store.Load(opened_.status().id()));
  if (stored.projects.size() == 1 && stored.projects.front().head.owns_output()) return admitted;
  v1::Plan plan = opened_.plan();
  v1::Outcome outcome = admitted;
  for (StoredProject& project : stored.projects) {
    SG_ASSIGN_OR_RETURN(*outcome.add_projects(),
                        dependencies_.store.OutcomeOf(opened_, plan.projects_size()));
    *plan.add_projects() = std::move(project.head);
  }
  outcome = dependencies_.user_files.AssembleCohort(opened_.roots(), plan,
                                                    dependencies_.user_files.ClaimOf(opened_),
                                                    std::move(outcome), stop_assembly_.get_token());
  outcome.clear_projects();
  return stop_assembly_.stop_requested() ? admitted : outcome;
}

void OpenSubmission::EndSubmission() {
  const absl::StatusOr<v1::Outcome> cohort = AssembleCohort();
  if (dependencies_.shutdown.stop_requested()) return;
  const std::string error = cohort.ok() ? cohort->error() : Message(cohort.status());
  if (!error.empty()) NoteFailure(error);
  std::unique_lock lock(mutex_);
  if (cohort.ok()) *record_.mutable_outcome() = *cohort;
  record_.mutable_outcome()->set_error(error);
  v1::SubmissionStatus& status = *record_.mutable_status();
  status.set_ended_at(UnixTime());
  status.set_state(status.reason().empty() ? v1::SubmissionStatus::STATE_DONE
                                           : v1::SubmissionStatus::STATE_FAILED);
  if (record_.cancelled()) status.set_state(v1::SubmissionStatus::STATE_CANCELLED);
  dependencies_.store.NoteRecord(record_);
  Log("submission {} ended: {} of {} jobs done, {} failed", status.id(), status.jobs_done(), status.jobs(),
      status.jobs_failed());
  lock.unlock();
  if (!Commit()) return;
  dependencies_.ended(opened_.status().id());
  lock.lock();
  ended_ = true;
  ended_changed_.notify_all();
}

bool OpenSubmission::Commit() {
  return WriteInsisting([&] { return dependencies_.store.Commit(); });
}

bool OpenSubmission::WriteInsisting(const std::function<absl::Status()>& write) {
  while (!dependencies_.shutdown.stop_requested()) {
    const absl::Status written = write();
    if (written.ok()) return true;
    Log("{}; trying again", Message(written));
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  return false;
}

}  // namespace swellgrid
