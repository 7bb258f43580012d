#ifndef SWELLGRID_WORKER_EXPORT_LANE_POOL_H_
#define SWELLGRID_WORKER_EXPORT_LANE_POOL_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/status.h"
#include "kernels/backend.h"
#include "worker/engine/engine.h"

namespace swellgrid {

// Keeps the first of the errors that parallel steps meet.
class FirstError {
 public:
  void Note(const absl::Status& status);
  bool met() const { return met_; }
  // Once the steps have ended.
  const absl::Status& status() const { return status_; }

 private:
  std::atomic<bool> met_ = false;
  absl::Status status_;
};

// Lends a job's lanes to its threads, making them as they are needed. Each loan is a step of the job: it is
// counted, and refused once the job is cancelled.
class LanePool {
 public:
  // `width` is how many threads the job's memory allows.
  LanePool(Workspace& workspace, JobControl& control, int width)
      : workspace_(workspace), control_(control), width_(width) {}

  Workspace& workspace() const { return workspace_; }
  int width() const { return width_; }

  absl::Status With(const std::function<absl::Status(Lane&)>& step);
  // Takes the steps from 0 to `count` - 1 side by side, until one fails.
  absl::Status ForEach(int count, const std::function<absl::Status(Lane&, int)>& step);

 private:
  Workspace& workspace_;
  JobControl& control_;
  const int width_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> idle_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_LANE_POOL_H_
