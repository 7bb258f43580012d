// One worker's metrics. Their names differ from the coordinator's, so that a sum over both counts nothing
// twice. It may be shared between threads.

#ifndef SWELLGRID_WORKER_AGENT_AGENT_METRICS_H_
#define SWELLGRID_WORKER_AGENT_AGENT_METRICS_H_

#include <atomic>
#include <optional>
#include <string>

#include "core/service/monitoring/work_metrics.h"

namespace swellgrid {

class AgentMetrics {
 public:
  AgentMetrics() {
    NoteJobs({});
    NoteConnection(false);
  }

  // What the worker holds, as it is about to report it.
  void NoteJobs(const v1::SyncRequest& request) {
    set_.SetGauge("worker_jobs", "Jobs that the worker holds.", request.attempts_size());
    work_.SetGpuMemory(request.gpu_memory());
  }

  void NoteConnection(bool connected) {
    connected_ = connected;
    set_.SetGauge("worker_connected", "1 if the worker's last call reached the coordinator.", connected);
  }

  // `end` is absent for a job that was stopped.
  void NoteEnd(const std::optional<v1::JobEnd>& end) const {
    const bool done = end && end->has_result();
    finished_.Add({{"outcome", done ? "done" : (end ? "failed" : "stopped")}});
    if (done) work_.Count(end->result());
  }

  bool connected() const { return connected_; }
  std::string Scrape() const { return set_.Text(); }

 private:
  MetricSet set_;
  const WorkMetrics work_{set_, "worker_"};
  const MetricSet::Counter finished_ =
      set_.AddCounter("worker_jobs_finished_total", "Jobs that have ended on this worker.",
                      {{"outcome", {"done", "failed", "stopped"}}});
  std::atomic<bool> connected_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_AGENT_AGENT_METRICS_H_
