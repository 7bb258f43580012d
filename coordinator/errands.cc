#include "coordinator/errands.h"

namespace swellgrid {

void Errands::Add(std::function<void()> errand) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  waiting_.push_back(std::move(errand));
  if (waiting_.size() > idle_ && threads_.size() < max_threads_) threads_.emplace_back([this] { Serve(); });
  changed_.notify_one();
}

void Errands::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void Errands::Serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_;
    changed_.wait(lock, [&] { return stopped_ || !waiting_.empty(); });
    --idle_;
    if (stopped_) return;
    const std::function<void()> errand = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    errand();
  }
}

}  // namespace swellgrid
