#include "coordinator/queue/background_tasks.h"

namespace swellgrid {

void BackgroundTasks::Add(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  waiting_.push_back(std::move(task));
  if (waiting_.size() > idle_ && threads_.size() < max_threads_) threads_.emplace_back([this] { Serve(); });
  changed_.notify_one();
}

void BackgroundTasks::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void BackgroundTasks::Serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_;
    changed_.wait(lock, [&] { return stopped_ || !waiting_.empty(); });
    --idle_;
    if (stopped_) return;
    const std::function<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace swellgrid
