#include "worker/export/lane_pool.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace swellgrid {

void FirstError::Note(const absl::Status& status) {
  if (!status.ok() && !met_.exchange(true)) status_ = status;
}

absl::Status LanePool::With(const std::function<absl::Status(Lane&)>& step) {
  if (control_.cancelled) return absl::CancelledError("cancelled");
  std::unique_ptr<Lane> lane;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    lane = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!lane) {
    SG_ASSIGN_OR_RETURN(lane, workspace_.NewLane());
  }
  absl::Status status = step(*lane);
  ++control_.steps;
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(lane));
  return status;
}

absl::Status LanePool::ForEach(int count, const std::function<absl::Status(Lane&, int)>& step) {
  std::atomic<int> next = 0;
  FirstError error;
  const auto take_steps = [&](int /*thread*/) {
    for (int i = next++; i < count && !error.met(); i = next++)
      error.Note(With([&](Lane& lane) { return step(lane, i); }));
  };
  tbb::parallel_for(0, std::min(width_, count), take_steps, tbb::simple_partitioner());
  return error.status();
}

}  // namespace swellgrid
