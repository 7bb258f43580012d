#include "kernels/cuda/lane_memory.h"

namespace swellgrid::cuda {

std::unique_ptr<LaneMemory> LaneMemoryPool::Take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) return std::make_unique<LaneMemory>(device_);
  std::unique_ptr<LaneMemory> memory = std::move(spare_.back());
  spare_.pop_back();
  return memory;
}

void LaneMemoryPool::GiveBack(std::unique_ptr<LaneMemory> memory) {
  memory->stream.Drain();
  const std::lock_guard lock(mutex_);
  spare_.push_back(std::move(memory));
  std::erase_if(spare_, [](const auto& spare) { return spare->errors_before != ErrorsSoFar(); });
}

}  // namespace swellgrid::cuda
