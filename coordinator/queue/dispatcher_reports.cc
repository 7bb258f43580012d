// What the dispatcher tells of its queue and its workers. Nothing here changes either.

#include "coordinator/queue/dispatcher.h"

namespace swellgrid {

int Dispatcher::OpenJobsOf(const std::string& user) {
  const std::scoped_lock lock(mutex_);
  int jobs = 0;
  for (const auto& [id, entry] : submissions_) {
    if (entry.submission->record().status().user() == user) jobs += entry.submission->open_jobs();
  }
  return jobs;
}

void Dispatcher::Explain(v1::SubmissionStatus& status) {
  const std::scoped_lock lock(mutex_);
  const auto found = submissions_.find(status.id());
  if (found != submissions_.end()) Explain(found->second, status);
}

std::map<std::string, v1::SubmissionStatus> Dispatcher::StatusesOf(
    const std::vector<v1::SubmissionRecord>& records) {
  std::map<std::string, v1::SubmissionStatus> statuses;
  const std::scoped_lock lock(mutex_);
  for (const v1::SubmissionRecord& record : records) {
    const auto found = submissions_.find(record.status().id());
    if (found != submissions_.end())
      Explain(found->second, statuses[found->first] = found->second.submission->Status());
  }
  return statuses;
}

void Dispatcher::Explain(const Entry& entry, v1::SubmissionStatus& status) const {
  if (!store_health_.ok()) {
    status.set_state(v1::SubmissionStatus::STATE_WAITING);
    status.set_reason(Message(store_health_));
    return;
  }
  if (status.state() != v1::SubmissionStatus::STATE_WAITING) return;
  const auto& jobs_by_memory = entry.jobs_by_memory;
  const std::optional<uint64_t> largest = scheduler_.LargestMemoryBytes();
  if (jobs_by_memory.empty()) {
    status.set_state(v1::SubmissionStatus::STATE_RUNNING);
  } else if (!largest) {
    status.set_reason("no worker is connected");
  } else if (const uint64_t needed = jobs_by_memory.begin()->first; needed > *largest) {
    status.set_reason(
        fmt::format("a job needs {} MiB of memory and the largest worker has {} MiB; start one with more "
                    "--memory",
                    (needed >> 20) + 1, *largest >> 20));
  } else {
    status.set_reason("the workers are busy with other jobs");
  }
}

v1::ListWorkersResponse Dispatcher::ListWorkers(const std::string& after, int count) {
  const std::scoped_lock lock(mutex_);
  v1::ListWorkersResponse page;
  auto entry = workers_.upper_bound(after);
  for (; entry != workers_.end() && page.workers_size() < count; ++entry) {
    *page.add_workers() = entry->second->status;
    page.mutable_workers()->rbegin()->set_jobs(scheduler_.JobsOn(entry->first));
  }
  if (entry != workers_.end()) page.set_next(std::prev(entry)->first);
  return page;
}

Census Dispatcher::TakeCensus() {
  const std::scoped_lock lock(mutex_);
  Census census{.jobs_waiting = scheduler_.waiting(),
                .jobs_running = jobs_.size() - scheduler_.waiting(),
                .open_submissions = submissions_.size(),
                .state_writable = store_health_.ok()};
  if (!waiting_since_.empty())
    census.longest_wait = std::chrono::steady_clock::now() - waiting_since_.begin()->first;
  v1::GpuMemory& gpus = census.gpu_memory;
  for (const auto& [key, worker] : workers_) {
    Census::Workers& alike =
        worker->status.worker().device().empty() ? census.cpu_workers : census.cuda_workers;
    ++(worker->status.draining() ? alike.draining : (scheduler_.JobsOn(key) > 0 ? alike.busy : alike.idle));
    gpus.set_used_bytes(gpus.used_bytes() + worker->gpu_memory.used_bytes());
    gpus.set_free_bytes(gpus.free_bytes() + worker->gpu_memory.free_bytes());
  }
  return census;
}

Demand Dispatcher::TakeDemand() {
  const std::scoped_lock lock(mutex_);
  Demand demand = std::exchange(demand_, {});
  demand.jobs_waiting = scheduler_.waiting();
  demand.least_memory_bytes = scheduler_.LeastWaitingMemoryBytes().value_or(0);
  return demand;
}

}  // namespace swellgrid
