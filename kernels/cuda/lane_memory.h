#ifndef SWELLGRID_KERNELS_CUDA_LANE_MEMORY_H_
#define SWELLGRID_KERNELS_CUDA_LANE_MEMORY_H_

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "kernels/cuda/device.h"
#include "kernels/cuda/picture_encoder.h"

namespace swellgrid::cuda {

// All that a lane allocates. Each part grows as it is needed, and may hold what an earlier lane left.
struct LaneMemory {
  explicit LaneMemory(int device) : stream(device) {}

  const int64_t errors_before = ErrorsSoFar();
  PinnedMemory frame_buffer, means;
  std::array<DeviceMemory, 5> layers;
  DeviceMemory frame, composed, measured, levelled, analysis, grey, points, boxes, columns;
  // Of the operation at hand.
  DeviceMemory arguments, results;
  PictureEncoder encoder;
  Stream stream;
};

// Passes the memory of one job's lanes on to the next job's, since a scan is many short jobs, and freeing
// memory waits for all other lanes. It may be shared between threads.
class LaneMemoryPool {
 public:
  explicit LaneMemoryPool(int device) : device_(device) {}

  std::unique_ptr<LaneMemory> Take();
  // After any error, all spare memory is freed: the card may be short of it.
  void GiveBack(std::unique_ptr<LaneMemory> memory);

 private:
  const int device_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<LaneMemory>> spare_;
};

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_LANE_MEMORY_H_
