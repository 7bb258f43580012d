// What finished jobs took and made. The coordinator totals it over all workers, and each worker over its own
// jobs. It may be shared between threads.

#ifndef SWELLGRID_CORE_SERVICE_MONITORING_WORK_METRICS_H_
#define SWELLGRID_CORE_SERVICE_MONITORING_WORK_METRICS_H_

#include <string>

#include "core/service/monitoring/metric_set.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

class WorkMetrics {
 public:
  // `prefix` leads each name. `set` must outlive it.
  WorkMetrics(MetricSet& set, const std::string& prefix);

  // No text of the result's becomes a label, so a worker cannot add series.
  void Count(const v1::JobResult& result) const;
  void SetGpuMemory(const v1::GpuMemory& memory) const;

 private:
  MetricSet& set_;
  const std::string prefix_;
  const MetricSet::Counter stage_seconds_;
  const MetricSet::Counter pixels_;
  const MetricSet::Counter read_bytes_;
  const MetricSet::Counter written_bytes_;
  const MetricSet::Counter cpu_fallbacks_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_MONITORING_WORK_METRICS_H_
