// The coordinator's metrics. docs/monitoring.md is their manual. It may be shared between threads.

#ifndef SWELLGRID_COORDINATOR_METRICS_H_
#define SWELLGRID_COORDINATOR_METRICS_H_

#include <chrono>
#include <string>

#include "core/base/status.h"
#include "core/service/monitoring/work_metrics.h"

namespace swellgrid {

// How things stand at a scrape.
struct Census {
  struct Workers {
    int idle = 0;
    int busy = 0;
    int draining = 0;
  };

  size_t jobs_waiting = 0;
  size_t jobs_running = 0;
  std::chrono::duration<double> longest_wait{0};
  size_t open_submissions = 0;
  Workers cpu_workers;
  Workers cuda_workers;
  v1::GpuMemory gpu_memory;
  bool state_writable = true;
  v1::SlurmStatus slurm;
};

struct CoordinatorMetrics {
  CoordinatorMetrics();

  // Sets the gauges.
  void Note(const Census& census);
  void NoteCall(const std::string& method, std::chrono::duration<double> time,
                const absl::Status& answer) const;

  MetricSet set;
  const WorkMetrics work;
  const MetricSet::Counter submissions;
  const MetricSet::Counter jobs_finished;
  const MetricSet::Counter job_retries;
  const MetricSet::Histogram job_queue_time;
  const MetricSet::Histogram job_run_time;
  const MetricSet::Counter lease_expirations;
  const MetricSet::Counter stale_reports;
  const MetricSet::Counter denied_calls;
  const MetricSet::Histogram rpc_time;
  const MetricSet::Counter slurm_allocations_ended;
  const MetricSet::Counter slurm_errors;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_METRICS_H_
