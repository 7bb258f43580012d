#include "coordinator/slurm/allocator.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "coordinator/slurm/batch_job.h"
#include "core/service/monitoring/log.h"

namespace swellgrid {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;
using Phase = SlurmJob::Phase;

// Workers that are there already get this long to take the jobs.
constexpr seconds kPatience{1};
// squeue's manual asks for few calls.
constexpr seconds kShortestInterval{1};
constexpr seconds kLongestInterval{30};
constexpr minutes kTimeToCall{5};
// It doubles with each failure in a row.
constexpr seconds kFirstBackOff{2};
constexpr int kFailuresBeforePause = 5;
constexpr minutes kPause{10};

// `FAILED (NonZeroExitCode)`.
std::string StateOf(const SlurmJob& job) {
  return job.reason.empty() ? job.state : fmt::format("{} ({})", job.state, job.reason);
}

}  // namespace

Allocator::Allocator(const SlurmOptions& options, World world)
    : max_workers_(options.max_workers), time_limit_(options.time_limit), world_(std::move(world)) {
  for (const std::string& name : world_.allocation_tokens.Issued()) allocations_[name];
}

void Allocator::Step() {
  Listen();
  const bool wanted = WantsAnother();
  if (!wanted && allocations_.empty() && !unused_passes_) {
    if (jobs_waiting_ == 0) survey_error_ = absl::OkStatus();
    return;
  }
  if (wanted && survey_error_.ok()) Hurry();
  if (surveyed_at_ && world_.now() < *surveyed_at_ + survey_interval_) return;
  const bool listed = Survey();
  RevokeUnused();
  // Never without a fresh list, which may show that an earlier sbatch got through after all.
  if (!listed || !WantsAnother()) return;
  Submit();
  RevokeUnused();
}

void Allocator::Listen() {
  const Demand demand = world_.take_demand();
  if ((demand.jobs_waiting > 0) != (jobs_waiting_ > 0)) {
    waiting_since_ = world_.now();
    Hurry();
  }
  jobs_waiting_ = demand.jobs_waiting;
  least_memory_bytes_ = demand.least_memory_bytes;
  // Whoever mended the cause will try it with a submission.
  if (demand.submitted && failures_ >= kFailuresBeforePause) resting_until_ = {};
  for (const auto& [name, news] : demand.workers) {
    if (const auto found = allocations_.find(name); found != allocations_.end()) Hear(found->second, news);
  }
}

void Allocator::Hear(Allocation& allocation, const WorkerNews& news) {
  if (!allocation.worker || news.left) Hurry();
  if (!allocation.running_since) allocation.running_since = world_.now();
  WorkerNews& known = allocation.worker ? *allocation.worker : allocation.worker.emplace();
  // Only its first, or one good worker would hide that all others fail.
  if (news.finished_job && !known.finished_job) {
    failures_ = 0;
    resting_until_ = {};
  }
  known.memory_bytes = std::max(known.memory_bytes, news.memory_bytes);
  known.took_job |= news.took_job;
  known.finished_job |= news.finished_job;
  known.left |= news.left;
}

bool Allocator::IsTooSmall(const WorkerNews& worker) const {
  return jobs_waiting_ > 0 && worker.memory_bytes < least_memory_bytes_;
}

bool Allocator::WantsAnother() const {
  const Instant now = world_.now();
  if (jobs_waiting_ == 0 || now < waiting_since_ + kPatience || now < resting_until_) return false;
  return std::ssize(allocations_) < max_workers_ && std::ranges::none_of(
                                                        allocations_,
                                                        [&](const auto& entry) {
                                                          const Allocation& other = entry.second;
                                                          return other.pending() || other.starting() ||
                                                                 (other.worker && IsTooSmall(*other.worker));
                                                        });
}

bool Allocator::Survey() {
  const absl::StatusOr<std::vector<SlurmJob>> jobs = world_.slurm.List();
  surveyed_at_ = world_.now();
  survey_interval_ = std::clamp<Duration>(2 * survey_interval_, kShortestInterval, kLongestInterval);
  if (absl::IsCancelled(jobs.status())) return false;
  const bool was_answering = std::exchange(survey_error_, jobs.status()).ok();
  if (!jobs.ok()) {
    if (was_answering) Log("Slurm: squeue failed; trying on: {}", Message(jobs.status()));
    world_.metrics.slurm_errors.Add({{"command", "squeue"}});
    return false;
  }
  // A worker says goodbye before its job ends, so this hears of all that the list shows to be over.
  Listen();
  for (const SlurmJob& job : *jobs) {
    const bool stray =
        !allocations_.contains(job.allocation) && world_.allocation_tokens.IsOurs(job.allocation);
    if (stray && job.phase != Phase::kEnded) NoteCancel(world_.slurm.Cancel(job.id));
  }
  for (auto entry = allocations_.begin(); entry != allocations_.end();) {
    const auto job = std::ranges::find(*jobs, entry->first, &SlurmJob::allocation);
    const bool goes_on = Follow(entry->first, entry->second, job == jobs->end() ? nullptr : &*job) &&
                         Press(entry->first, entry->second);
    entry = goes_on ? std::next(entry) : allocations_.erase(entry);
  }
  return true;
}

bool Allocator::Follow(const std::string& name, Allocation& allocation, const SlurmJob* job) {
  if (job != nullptr && job->phase != Phase::kEnded) {
    if (!allocation.job || allocation.job->state != job->state) Hurry();
    allocation.job = *job;
    allocation.withdrawn &= job->phase == Phase::kPending && jobs_waiting_ == 0;
    if (job->phase == Phase::kRunning && !allocation.running_since) allocation.running_since = world_.now();
    if (job->phase != Phase::kRunning && !allocation.worker) allocation.running_since.reset();
    return true;
  }
  if (allocation.job) {
    allocation.job =
        job != nullptr ? *job : SlurmJob{name, allocation.job->id, Phase::kEnded, "gone from squeue"};
  }
  const bool cancelled =
      allocation.withdrawn && !allocation.worker && (job == nullptr || job->state == "CANCELLED");
  const std::optional<std::string> fault = cancelled ? std::nullopt : FaultOf(name, allocation);
  world_.metrics.slurm_allocations_ended.Add(
      {{"outcome", fault ? "failed" : (cancelled ? "cancelled" : "completed")}});
  if (fault) {
    Fail(fmt::format("job {} {}", allocation.job->id, *fault));
  } else {
    Log("Slurm: {} has ended", JobNameOf(name));
  }
  return false;
}

bool Allocator::Press(const std::string& name, Allocation& allocation) {
  const std::string& id = allocation.job->id;
  if (allocation.pending() && jobs_waiting_ == 0) {
    const absl::Status cancelled = world_.slurm.CancelIfPending(id);
    NoteCancel(cancelled);
    if (cancelled.ok() && !std::exchange(allocation.withdrawn, true)) Hurry();
  }
  if (!allocation.starting() || world_.now() < *allocation.running_since + kTimeToCall) return true;
  // If this fails, the next list shows the job as a stray.
  NoteCancel(world_.slurm.Cancel(id));
  world_.metrics.slurm_allocations_ended.Add({{"outcome", "failed"}});
  Fail(fmt::format("job {} was {} for {} min and its worker did not call{}", id, allocation.job->state,
                   kTimeToCall.count(), LogEndOf(name)));
  return false;
}

std::optional<std::string> Allocator::FaultOf(const std::string& name, const Allocation& allocation) const {
  // What it did before the restart is not known.
  if (!allocation.job) return std::nullopt;
  const std::string state = StateOf(*allocation.job);
  if (!allocation.worker) return fmt::format("was {} before its worker called{}", state, LogEndOf(name));
  const WorkerNews& worker = *allocation.worker;
  if (worker.finished_job) return std::nullopt;
  // This log may name users' files, and every user sees the message.
  if (!worker.left)
    return fmt::format("was {} before its worker finished a job; see {}.log", state, JobNameOf(name));
  if (IsTooSmall(worker)) {
    return fmt::format(
        "gave its worker {} MiB to use and the jobs need {} MiB; ask for more --mem in --slurm-options",
        worker.memory_bytes >> 20, (least_memory_bytes_ >> 20) + 1);
  }
  if (worker.took_job && world_.now() - *allocation.running_since > time_limit_ / 2) {
    return "ended before its worker finished a job; the jobs may need a longer --slurm-time";
  }
  return std::nullopt;
}

std::string Allocator::LogEndOf(const std::string& name) const {
  const std::string words = world_.allocation_tokens.LastWords(name);
  return words.empty() ? ", and left nothing in its log; can the compute nodes write to --slurm-dir?"
                       : ": " + words;
}

void Allocator::Submit() {
  const absl::StatusOr<std::string> name = world_.allocation_tokens.Issue();
  if (!name.ok()) return Fail("cannot write a worker's access file: " + Message(name.status()));
  const absl::StatusOr<std::string> id = world_.slurm.Submit(*name);
  Hurry();
  if (id.ok()) {
    allocations_[*name].job = SlurmJob{*name, *id, Phase::kPending, "PENDING"};
    Log("Slurm: submitted job {} as {}", *id, JobNameOf(*name));
  } else if (absl::IsCancelled(id.status())) {
    // The next start finds out whether it got through.
    allocations_[*name];
  } else {
    world_.metrics.slurm_errors.Add({{"command", "sbatch"}});
    Fail(Message(id.status()));
  }
}

void Allocator::RevokeUnused() {
  unused_passes_ = false;
  for (const std::string& name : world_.allocation_tokens.Issued()) {
    const absl::Status revoked =
        allocations_.contains(name) ? absl::OkStatus() : world_.allocation_tokens.Revoke(name);
    if (!revoked.ok()) Log("Slurm: cannot revoke the token {}; trying on: {}", name, Message(revoked));
    unused_passes_ |= !revoked.ok();
  }
}

void Allocator::NoteCancel(const absl::Status& cancelled) {
  if (cancelled.ok() || absl::IsCancelled(cancelled)) return;
  Log("Slurm: scancel failed: {}", Message(cancelled));
  world_.metrics.slurm_errors.Add({{"command", "scancel"}});
}

void Allocator::Fail(const std::string& why) {
  ++failures_;
  last_failure_ = why;
  resting_until_ = world_.now() + (failures_ < kFailuresBeforePause ? kFirstBackOff * (1 << (failures_ - 1))
                                                                    : seconds(kPause));
  Log("Slurm: {}", Status().message());
}

void Allocator::Hurry() { survey_interval_ = kShortestInterval; }

std::string Allocator::WhatIsOnItsWay() const {
  for (const auto& [name, allocation] : allocations_) {
    if (!allocation.job) continue;
    const SlurmJob& job = *allocation.job;
    if (allocation.starting()) return fmt::format("job {} is starting", job.id);
    if (!allocation.pending() && job.phase != Phase::kSuspended) continue;
    return fmt::format("job {} is {}", job.id,
                       StateOf({.state = absl::AsciiStrToLower(job.state), .reason = job.reason}));
  }
  return jobs_waiting_ > 0 && std::ssize(allocations_) >= max_workers_ ? "--slurm-max-workers is reached"
                                                                       : "";
}

v1::SlurmStatus Allocator::Status() const {
  v1::SlurmStatus status;
  status.set_max_workers(max_workers_);
  status.set_failures(failures_);
  status.set_pending(
      std::ranges::count_if(allocations_, [](const auto& entry) { return entry.second.pending(); }));
  status.set_running(allocations_.size() - status.pending());
  const Duration rest = resting_until_ - world_.now();
  const std::string after = fmt::format(
      "after {}: {}", failures_ == 1 ? "a failure" : fmt::format("{} failures in a row", failures_),
      last_failure_);
  if (!survey_error_.ok()) {
    status.set_state(v1::SlurmStatus::STATE_UNREACHABLE);
    status.set_message("squeue failed: " + Message(survey_error_));
  } else if (rest <= Duration(0)) {
    status.set_state(allocations_.empty() && jobs_waiting_ == 0 ? v1::SlurmStatus::STATE_IDLE
                                                                : v1::SlurmStatus::STATE_ACTIVE);
    std::string message = WhatIsOnItsWay();
    if (failures_ > 0 && jobs_waiting_ > 0) message += (message.empty() ? "trying again " : ", ") + after;
    status.set_message(message);
  } else if (failures_ < kFailuresBeforePause) {
    status.set_state(v1::SlurmStatus::STATE_BACKING_OFF);
    status.set_message(fmt::format("waiting {} s {}", std::chrono::ceil<seconds>(rest).count(), after));
  } else {
    status.set_state(v1::SlurmStatus::STATE_PAUSED);
    status.set_message(fmt::format("paused for {} min, or until the next submit or retry, {}",
                                   std::chrono::ceil<minutes>(rest).count(), after));
  }
  return status;
}

}  // namespace swellgrid
