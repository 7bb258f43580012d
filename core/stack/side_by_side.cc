#include "core/stack/side_by_side.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>

namespace swellgrid {

absl::Status SideBySide(size_t count, const std::function<absl::Status(size_t)>& work) {
  std::mutex mutex;
  std::atomic<size_t> first_failed = count;
  absl::Status failure;
  // Isolated, so that a caller that holds a lock is never handed an outer task that wants it.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, count, [&](size_t i) {
      if (i > first_failed) return;
      absl::Status status = work(i);
      if (status.ok()) return;
      const std::lock_guard lock(mutex);
      if (i > first_failed) return;
      first_failed = i;
      failure = std::move(status);
    });
  });
  return failure;
}

}  // namespace swellgrid
