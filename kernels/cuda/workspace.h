#ifndef SWELLGRID_KERNELS_CUDA_WORKSPACE_H_
#define SWELLGRID_KERNELS_CUDA_WORKSPACE_H_

#include "kernels/backend.h"
#include "kernels/cuda/device.h"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/lane_memory.h"

namespace swellgrid::cuda {

// What a job keeps on the device for all of its lanes.
class CudaWorkspace : public Workspace {
 public:
  CudaWorkspace(int device, Scene scene, std::shared_ptr<LaneMemoryPool> pool)
      : pool_(std::move(pool)), scene_(std::move(scene)), stream_(device) {}
  absl::Status UploadRoi();

  absl::StatusOr<std::unique_ptr<Lane>> NewLane() override;
  absl::StatusOr<std::vector<Rows>> PlanBands(int frames, uint64_t host_bytes) override;
  absl::Status StartBand(int frames, Rows rows) override;
  absl::Status FinishBand() override;
  absl::Status CopyBaseline(std::span<float> values) override;

  LaneMemoryPool& pool() const { return *pool_; }
  const Scene& scene() const { return scene_; }
  MaskView ViewOf(const DeviceMemory& mask) const {
    return {mask.data<uint64_t>(), static_cast<int>(BitMask::WordsPerRow(scene_.format.size))};
  }
  // Each is null where there is none.
  const uint64_t* roi() const { return roi_.data<uint64_t>(); }
  const float* baseline() const { return baseline_.data<float>(); }
  const uint32_t* flat_roi() const { return flat_roi_.data<uint32_t>(); }
  Rows band_rows() const { return band_rows_; }
  float* band_slot(int slot) const { return band_.data<float>() + slot * band_pixels(); }

 private:
  size_t band_pixels() const { return static_cast<size_t>(band_rows_.size()) * scene_.format.size.width; }

  const std::shared_ptr<LaneMemoryPool> pool_;
  const Scene scene_;
  int band_frames_ = 0;
  Rows band_rows_;
  DeviceMemory roi_, flat_roi_, band_, network_, baseline_;
  Stream stream_;
};

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_WORKSPACE_H_
