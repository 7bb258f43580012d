#include "coordinator/queue/scheduler.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace swellgrid {

using Cause = JobChange::Cause;
using Kind = JobChange::Kind;

void Scheduler::Enqueue(const Ticket& ticket) {
  shares_[ticket.user].waiting[ticket.memory_bytes].emplace(-ticket.pixels, ticket.id);
  ++waiting_;
}

void Scheduler::Dequeue(const Ticket& ticket) {
  auto& waiting = shares_.at(ticket.user).waiting;
  const auto same_memory = waiting.find(ticket.memory_bytes);
  same_memory->second.erase({-ticket.pixels, ticket.id});
  if (same_memory->second.empty()) waiting.erase(same_memory);
  --waiting_;
}

void Scheduler::Place(const Ticket& ticket, Instant now) {
  Worker& worker = workers_.try_emplace(ticket.worker, Worker{.heard = now}).first->second;
  if (worker.jobs.empty()) worker.progressed = now;
  worker.jobs[ticket.id] = {.at = now};
  ++shares_[ticket.user].running;
}

void Scheduler::Displace(const Ticket& ticket) {
  workers_.at(ticket.worker).jobs.erase(ticket.id);
  --shares_.at(ticket.user).running;
}

void Scheduler::Add(Ticket ticket, Instant now) {
  if (ticket.worker.empty()) {
    Enqueue(ticket);
  } else {
    Place(ticket, now);
  }
  tickets_.emplace(ticket.id, std::move(ticket));
}

std::optional<Ticket> Scheduler::Remove(JobId job) {
  auto node = tickets_.extract(job);
  if (!node) return std::nullopt;
  if (node.mapped().worker.empty()) {
    Dequeue(node.mapped());
  } else {
    Displace(node.mapped());
  }
  return std::move(node.mapped());
}

void Scheduler::TakeBack(JobId job, Cause cause, bool blamed) {
  Ticket& ticket = tickets_.at(job);
  Displace(ticket);
  ticket.worker.clear();
  ticket.suspect |= cause != Cause::kHandedBack;
  ticket.crashes += blamed;
  const bool given_up = ticket.crashes >= rules_.crash_limit;
  changes_.push_back({given_up ? Kind::kGivenUp : Kind::kRequeued, cause, ticket});
  if (given_up) {
    tickets_.erase(job);
  } else {
    Enqueue(ticket);
  }
}

bool Scheduler::Hear(const WorkerReport& report, Instant now) {
  Worker& worker = workers_[report.worker];
  if (report.sequence <= worker.sequence) return false;
  worker.sequence = report.sequence;
  worker.heard = now;
  worker.memory_bytes = report.memory_bytes;
  worker.slots = report.slots;
  for (const AttemptReport& attempt : report.attempts) {
    if (!Holds(report.worker, attempt.id)) continue;
    if (attempt.state == AttemptReport::State::kFinished) {
      changes_.push_back({Kind::kFinished, Cause::kNone, *Remove(attempt.id.job)});
      worker.progressed = now;
    } else if (attempt.state == AttemptReport::State::kHandedBack) {
      TakeBack(attempt.id.job, Cause::kHandedBack, /*blamed=*/false);
    } else if (Progress& progress = worker.jobs.at(attempt.id.job); attempt.steps > progress.steps) {
      progress = {attempt.steps, now};
      worker.progressed = now;
    }
  }
  return true;
}

bool Scheduler::HasRoom(const Worker& worker) const {
  if (std::ssize(worker.jobs) >= worker.slots) return false;
  if (std::ranges::any_of(worker.jobs, [&](const auto& job) { return tickets_.at(job.first).suspect; }))
    return false;
  // It takes a job in advance only if that leaves as many for each of the others.
  return waiting_ > worker.jobs.size() * (workers_.size() - 1);
}

Ticket* Scheduler::NextFor(const Worker& worker) {
  std::optional<std::tuple<int, int64_t, Rank>> best;
  for (const auto& [user, share] : shares_) {
    for (const auto& [memory_bytes, ranks] : share.waiting) {
      if (memory_bytes > worker.memory_bytes) break;
      const std::tuple claim(share.running, share.last_turn, *ranks.begin());
      if (!best || claim < *best) best = claim;
    }
  }
  return best ? &tickets_.at(std::get<Rank>(*best).second) : nullptr;
}

std::vector<AttemptId> Scheduler::Assign(const WorkerReport& report, Instant now) {
  if (!IsLatest(report)) return {};
  const Worker& worker = workers_.at(report.worker);
  while (HasRoom(worker)) {
    Ticket* ticket = NextFor(worker);
    // A suspect is not passed over: the worker runs empty for it.
    if (ticket == nullptr || (ticket->suspect && !worker.jobs.empty())) break;
    Dequeue(*ticket);
    ticket->worker = report.worker;
    ++ticket->attempts;
    Place(*ticket, now);
    shares_.at(ticket->user).last_turn = ++turns_;
    changes_.push_back({Kind::kStarted, Cause::kNone, *ticket});
  }
  std::vector<AttemptId> lacking;
  for (const auto& [job, progress] : worker.jobs) {
    const AttemptId id{job, tickets_.at(job).attempts};
    if (std::ranges::count(report.attempts, id, &AttemptReport::id) == 0) lacking.push_back(id);
  }
  return lacking;
}

void Scheduler::Dismiss(const std::string& worker) {
  const auto found = workers_.find(worker);
  if (found == workers_.end()) return;
  const auto& jobs = found->second.jobs;
  while (!jobs.empty()) TakeBack(jobs.begin()->first, Cause::kHandedBack, /*blamed=*/false);
  workers_.erase(found);
}

void Scheduler::Expire(Instant now) {
  for (auto entry = workers_.begin(); entry != workers_.end();) {
    const Worker& worker = entry->second;
    const bool lost = now - worker.heard > rules_.lease;
    const bool alone = worker.jobs.size() == 1;
    std::vector<JobId> overdue;
    for (const auto& [job, progress] : worker.jobs) {
      // A job that has not begun is waiting for its neighbours, and is fine while they move.
      const Instant moved = progress.steps > 0 ? progress.at : std::max(progress.at, worker.progressed);
      if (lost || now - moved > rules_.progress_deadline) overdue.push_back(job);
    }
    for (const JobId job : overdue) TakeBack(job, lost ? Cause::kLeaseExpired : Cause::kNoProgress, alone);
    entry = lost ? workers_.erase(entry) : std::next(entry);
  }
}

std::vector<JobChange> Scheduler::TakeChanges() { return std::exchange(changes_, {}); }

bool Scheduler::Holds(const std::string& worker, AttemptId attempt) const {
  const auto found = tickets_.find(attempt.job);
  return found != tickets_.end() && !worker.empty() && found->second.worker == worker &&
         found->second.attempts == attempt.number;
}

bool Scheduler::IsLatest(const WorkerReport& report) const {
  const auto found = workers_.find(report.worker);
  return found != workers_.end() && found->second.sequence == report.sequence;
}

std::optional<uint64_t> Scheduler::LargestMemoryBytes() const {
  std::optional<uint64_t> largest;
  for (const auto& [id, worker] : workers_) {
    if (worker.slots > 0) largest = std::max(largest.value_or(0), worker.memory_bytes);
  }
  return largest;
}

std::optional<uint64_t> Scheduler::LeastWaitingMemoryBytes() const {
  std::optional<uint64_t> least;
  for (const auto& [user, share] : shares_) {
    if (!share.waiting.empty()) least = std::min(least.value_or(UINT64_MAX), share.waiting.begin()->first);
  }
  return least;
}

}  // namespace swellgrid
