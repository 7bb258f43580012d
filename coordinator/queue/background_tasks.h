// Threads for work that waits on disks and child processes, which oneTBB's threads must not do.

#ifndef SWELLGRID_COORDINATOR_QUEUE_BACKGROUND_TASKS_H_
#define SWELLGRID_COORDINATOR_QUEUE_BACKGROUND_TASKS_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace swellgrid {

class BackgroundTasks {
 public:
  // Threads are started as they are needed.
  explicit BackgroundTasks(size_t max_threads) : max_threads_(max_threads) {}
  ~BackgroundTasks() { Stop(); }

  // BackgroundTasks begin in order.
  void Add(std::function<void()> task);
  // Waits for those that have begun. No other will.
  void Stop();

 private:
  void Serve();

  const size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  std::vector<std::jthread> threads_;
  size_t idle_ = 0;
  bool stopped_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_QUEUE_BACKGROUND_TASKS_H_
