#include "coordinator/queue/dispatcher.h"

#include <algorithm>
#include <functional>

#include "core/base/version.h"
#include "core/service/monitoring/log.h"
#include "core/service/pause.h"

namespace swellgrid {
namespace {

using Clock = std::chrono::steady_clock;

// Publishing that flushes mostly waits for the disk.
constexpr size_t kFlushingThreads = 16;
constexpr size_t kComputingThreads = 2;

// With the token's name in it, one worker cannot speak for another's.
std::string WorkerKey(const Caller& caller, const std::string& id) {
  return caller.identity.name() + "/" + id;
}

AttemptId IdOf(const v1::AttemptKey& key) { return {key.job(), key.number()}; }

WorkerReport ReportOf(const Caller& caller, const v1::SyncRequest& request) {
  using enum AttemptReport::State;
  WorkerReport report{.worker = WorkerKey(caller, request.worker().id()),
                      .sequence = request.sequence(),
                      .memory_bytes = request.worker().memory_bytes(),
                      .slots = request.leaving() ? 0 : request.slots()};
  for (const v1::HeldAttempt& held : request.attempts()) {
    const auto state = held.handed_back() ? kHandedBack : (held.has_end() ? kFinished : kRunning);
    report.attempts.push_back({IdOf(held.key()), state, held.steps()});
  }
  return report;
}

v1::JobEnd TakeEnd(v1::SyncRequest* request, AttemptId attempt) {
  if (request == nullptr) return {};
  for (v1::HeldAttempt& held : *request->mutable_attempts()) {
    if (IdOf(held.key()) == attempt && held.has_end()) return std::move(*held.mutable_end());
  }
  return {};
}

v1::JobEnd Failure(const std::string& cause) {
  v1::JobEnd end;
  end.set_error(cause);
  return end;
}

const char* WhatHappened(JobChange::Cause cause) {
  if (cause == JobChange::Cause::kHandedBack) return "its worker handed it back";
  return cause == JobChange::Cause::kNoProgress ? "it made no progress" : "its worker crashed or fell silent";
}

const char* LabelOf(JobChange::Cause cause) {
  if (cause == JobChange::Cause::kHandedBack) return "handed_back";
  return cause == JobChange::Cause::kNoProgress ? "no_progress" : "lease_expired";
}

template <typename Key>
void CountDown(std::map<Key, int>& counts, const Key& key) {
  if (--counts[key] == 0) counts.erase(key);
}

}  // namespace

Dispatcher::Dispatcher(Store& store, UserFiles& user_files, const CoordinatorMetrics& metrics,
                       SchedulerRules rules)
    : store_(store),
      metrics_(metrics),
      rules_(rules),
      publishing_(user_files.flushes() ? kFlushingThreads : kComputingThreads),
      assembly_(kComputingThreads),
      dependencies_{store,
                    user_files,
                    metrics,
                    publishing_,
                    assembly_,
                    shutdown_.get_token(),
                    std::bind_front(&Dispatcher::AddStage, this),
                    [this](const std::string& id) {
                      const std::scoped_lock lock(mutex_);
                      submissions_.erase(id);
                    }},
      scheduler_(rules),
      lease_timer_([this](const std::stop_token& stop) {
        while (Pause(std::min<Clock::duration>(rules_.lease / 8, std::chrono::seconds(1)), stop)) Tick();
      }),
      claim_timer_([this](const std::stop_token& stop) {
        while (Pause(kClaimRenewal, stop)) KeepClaims();
      }) {}

void Dispatcher::Stop() {
  shutdown_.request_stop();
  lease_timer_ = {};
  claim_timer_ = {};
  {
    const std::scoped_lock lock(mutex_);
    WakeWorkers();
  }
  publishing_.Stop();
  assembly_.Stop();
}

void Dispatcher::Open(const StoredSubmission& stored, Destinations destinations) {
  const auto submission = std::make_shared<OpenSubmission>(dependencies_, stored, std::move(destinations));
  const Instant now = Clock::now();
  const std::scoped_lock lock(mutex_);
  Entry& entry = submissions_[stored.record.status().id()];
  entry.submission = submission;
  for (const StoredJob& job : stored.jobs) {
    if (job.state == JobState::kOpen && !stored.record.cancelled()) Enqueue(entry, job, now);
  }
  submission->Resume(stored);
  demand_.submitted = true;
  WakeWorkers();
}

void Dispatcher::AddStage(const std::string& id, int project, const std::vector<StoredJob>& jobs) {
  const Instant now = Clock::now();
  const std::scoped_lock lock(mutex_);
  Entry& entry = submissions_.at(id);
  // Under the lock, so that a cancellation finds all of these jobs or none.
  if (!entry.submission->CountStage(project, jobs)) return;
  for (const StoredJob& job : jobs) Enqueue(entry, job, now);
  WakeWorkers();
}

void Dispatcher::Enqueue(Entry& entry, const StoredJob& job, Instant now) {
  scheduler_.Add(job.ticket, now);
  jobs_[job.place.id] = {entry.submission, job.place, now};
  entry.jobs.push_back(job.place.id);
  ++entry.jobs_by_memory[job.ticket.memory_bytes];
  if (job.ticket.worker.empty()) {
    ++waiting_since_[now];
  } else {
    entry.submission->NoteRunning(1, 0);
  }
}

std::shared_ptr<OpenSubmission> Dispatcher::Find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = submissions_.find(id);
  return found == submissions_.end() ? nullptr : found->second.submission;
}

absl::Status Dispatcher::Cancel(const std::string& id) {
  std::unique_lock lock(mutex_);
  if (const auto found = submissions_.find(id); found != submissions_.end()) {
    found->second.submission->Cancel();
    for (const JobId job : found->second.jobs) {
      if (const std::optional<Ticket> ticket = scheduler_.Remove(job)) {
        found->second.submission->Abandon(TakeJob(*ticket, !ticket->worker.empty()).place);
        metrics_.jobs_finished.Add({{"outcome", "cancelled"}});
      }
    }
    WakeWorkers();
  }
  lock.unlock();
  return store_.Commit();
}

std::shared_ptr<Dispatcher::Worker> Dispatcher::NoteWorker(const WorkerReport& report,
                                                           const v1::SyncRequest& request) {
  std::shared_ptr<Worker>& worker = workers_[report.worker];
  if (!worker) {
    worker = std::make_shared<Worker>();
    Log("worker {} on {} has joined", report.worker, request.worker().host());
  }
  // Each time, since it loses its device if that fails.
  *worker->status.mutable_worker() = request.worker();
  worker->gpu_memory = request.gpu_memory();
  worker->status.set_draining(report.slots == 0);
  for (const v1::HeldAttempt& held : request.attempts()) {
    if (!scheduler_.Holds(report.worker, IdOf(held.key()))) continue;
    OpenJob& job = jobs_.at(held.key().job());
    const int frames_done = std::clamp(held.frames_done(), 0, job.place.frames);
    job.submission->NoteRunning(0, frames_done - std::exchange(job.frames_done, frames_done));
  }
  // Its earlier call, if that is still held, is superseded.
  worker->news.notify_all();
  return worker;
}

OpenJob Dispatcher::TakeJob(const Ticket& ticket, bool was_running) {
  OpenJob job = std::move(jobs_.extract(ticket.id).mapped());
  job.submission->NoteRunning(was_running ? -1 : 0, -job.frames_done);
  CountDown(submissions_.at(job.submission->record().status().id()).jobs_by_memory, ticket.memory_bytes);
  if (!was_running) CountDown(waiting_since_, job.since);
  return job;
}

void Dispatcher::NoteStart(const Ticket& ticket) {
  store_.NoteTicket(ticket);
  OpenJob& job = jobs_.at(ticket.id);
  job.submission->NoteRunning(1, 0);
  CountDown(waiting_since_, job.since);
  const Instant now = Clock::now();
  metrics_.job_queue_time.Observe(now - std::exchange(job.since, now));
}

void Dispatcher::NoteRequeue(const Ticket& ticket, JobChange::Cause cause) {
  store_.NoteTicket(ticket);
  OpenJob& job = jobs_.at(ticket.id);
  Log("job {} of submission {} waits again: {}", ticket.id, job.submission->record().status().id(),
      WhatHappened(cause));
  metrics_.job_retries.Add({{"cause", LabelOf(cause)}});
  job.submission->NoteRunning(-1, -std::exchange(job.frames_done, 0));
  job.inputs = nullptr;
  job.since = Clock::now();
  ++waiting_since_[job.since];
  job.submission->Discard(job.place, ticket.attempts);
  WakeWorkers();
}

void Dispatcher::NoteFinish(const Ticket& ticket, v1::JobEnd end) {
  v1::WorkerStatus& status = workers_.at(ticket.worker)->status;
  status.set_jobs_finished(status.jobs_finished() + 1);
  const OpenJob job = TakeJob(ticket, /*was_running=*/true);
  metrics_.job_run_time.Observe(Clock::now() - job.since);
  if (end.has_result()) metrics_.work.Count(end.result());
  job.submission->End(job.place, ticket.attempts, std::move(end));
}

void Dispatcher::ApplyChanges(v1::SyncRequest* request) {
  using enum JobChange::Kind;
  for (const auto& [kind, cause, ticket] : scheduler_.TakeChanges()) {
    if (kind == kStarted) {
      NoteStart(ticket);
    } else if (kind == kRequeued) {
      NoteRequeue(ticket, cause);
    } else if (kind == kFinished) {
      NoteFinish(ticket, TakeEnd(request, {ticket.id, ticket.attempts}));
    } else {
      const OpenJob job = TakeJob(ticket, /*was_running=*/true);
      job.submission->End(job.place, ticket.attempts,
                          Failure(fmt::format("{}, {} times with no other job beside it", WhatHappened(cause),
                                              ticket.crashes)));
    }
  }
}

absl::StatusOr<Dispatcher::News> Dispatcher::Exchange(const Caller& caller, v1::SyncRequest& request) {
  const WorkerReport report = ReportOf(caller, request);
  const Instant hold_until =
      Clock::now() +
      std::min<Clock::duration>(std::chrono::milliseconds(request.hold_ms()), rules_.lease / 3);
  std::unique_lock lock(mutex_);
  const auto stale = std::ranges::count_if(report.attempts, [&](const AttemptReport& attempt) {
    return !scheduler_.Holds(report.worker, attempt.id);
  });
  if (!scheduler_.Hear(report, Clock::now())) return absl::CancelledError("a later call came first");
  metrics_.stale_reports.Add({}, stale);
  const std::shared_ptr<Worker> worker = NoteWorker(report, request);
  if (request.leaving()) scheduler_.Dismiss(report.worker);
  const int64_t finished_before = worker->status.jobs_finished();
  ApplyChanges(&request);
  WorkerNews& heard = demand_.workers[caller.identity.name()];
  heard.memory_bytes = report.memory_bytes;
  heard.took_job |= !report.attempts.empty();
  heard.finished_job |= worker->status.jobs_finished() > finished_before;
  heard.left |= request.leaving();
  if (request.leaving()) {
    workers_.erase(report.worker);
    Log("worker {} has left", report.worker);
  }

  News news;
  for (bool timed_out = request.leaving();;) {
    if (shutdown_.stop_requested()) return absl::UnavailableError("the coordinator is shutting down");
    for (const v1::HeldAttempt& held : request.attempts()) {
      if (!scheduler_.Holds(report.worker, IdOf(held.key()))) *news.response.add_released() = held.key();
    }
    for (const AttemptId attempt : scheduler_.Assign(report, Clock::now())) {
      news.assigned.emplace_back(jobs_.at(attempt.job), attempt);
    }
    ApplyChanges();
    if (timed_out || !news.assigned.empty() || !news.response.released().empty()) return news;
    timed_out = worker->news.wait_until(lock, hold_until) == std::cv_status::timeout;
    if (!scheduler_.IsLatest(report) || caller.abandoned())
      return absl::CancelledError("the call was superseded");
  }
}

absl::StatusOr<v1::SyncResponse> Dispatcher::Sync(const Caller& caller, v1::SyncRequest request) {
  if (request.worker().version() != Version()) {
    Log("turned away a worker of version {} on {}", request.worker().version(), request.worker().host());
    return absl::FailedPreconditionError(
        fmt::format("this worker has version {} and the coordinator has version {}; they must be the same",
                    request.worker().version(), Version()));
  }
  SG_ASSIGN_OR_RETURN(News news, Exchange(caller, request));
  if (const absl::Status committed = store_.Commit(); !committed.ok()) {
    return absl::UnavailableError(committed.message());
  }
  for (const auto& [job, attempt] : news.assigned) {
    absl::StatusOr<v1::Assignment> assignment = job.submission->Stage(job.place, attempt.number);
    if (assignment.ok()) {
      *news.response.add_assignments() = *std::move(assignment);
    } else {
      FailAttempt(WorkerKey(caller, request.worker().id()), attempt, assignment.status());
    }
  }
  return std::move(news.response);
}

void Dispatcher::FailAttempt(const std::string& worker, AttemptId attempt, const absl::Status& cause) {
  const std::scoped_lock lock(mutex_);
  if (!scheduler_.Holds(worker, attempt)) return;
  const OpenJob job = TakeJob(*scheduler_.Remove(attempt.job), /*was_running=*/true);
  job.submission->End(job.place, attempt.number, Failure(Message(cause)));
}

std::optional<OpenJob> Dispatcher::HeldBy(const Caller& caller, const std::string& worker_id,
                                          const v1::AttemptKey& key) {
  const std::scoped_lock lock(mutex_);
  if (!scheduler_.Holds(WorkerKey(caller, worker_id), IdOf(key))) return std::nullopt;
  return jobs_.at(key.job());
}

void Dispatcher::NoteInputs(JobId job, std::shared_ptr<const v1::Inputs> inputs) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = jobs_.find(job); found != jobs_.end()) found->second.inputs = std::move(inputs);
}

void Dispatcher::WakeWorkers() {
  for (const auto& [key, worker] : workers_) worker->news.notify_all();
}

void Dispatcher::Tick() {
  {
    const std::scoped_lock lock(mutex_);
    scheduler_.Expire(Clock::now());
    ApplyChanges();
    const size_t lost = std::erase_if(workers_, [&](const auto& entry) {
      if (scheduler_.Knows(entry.first)) return false;
      Log("worker {} is lost: its lease has expired", entry.first);
      return true;
    });
    metrics_.lease_expirations.Add({}, lost);
    if (lost > 0) WakeWorkers();
  }
  const absl::Status committed = store_.Commit();
  const std::scoped_lock lock(mutex_);
  store_health_ = committed;
}

void Dispatcher::KeepClaimsSoon() {
  publishing_.Add([this] { KeepClaims(); });
}

void Dispatcher::KeepClaims() {
  std::vector<std::shared_ptr<OpenSubmission>> open;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, entry] : submissions_) open.push_back(entry.submission);
  }
  for (const auto& submission : open) submission->KeepClaims();
}

}  // namespace swellgrid
