#include "kernels/backend.h"

#include "kernels/cuda/workspace.h"
#include "kernels/gpu_memory.h"

namespace swellgrid {
namespace {

class Cuda : public Backend {
 public:
  Cuda(int device, std::string name) : device_(device), name_(std::move(name)) {}

  std::string name() const override { return "cuda"; }
  std::string device_name() const override { return name_; }

  absl::StatusOr<std::unique_ptr<Workspace>> NewWorkspace(Scene scene) override {
    auto workspace = std::make_unique<cuda::CudaWorkspace>(device_, std::move(scene), Pool());
    SG_RETURN_IF_ERROR(workspace->UploadRoi());
    return workspace;
  }

 private:
  // It lasts only while some job runs, so an idle worker leaves the card's memory to others.
  std::shared_ptr<cuda::LaneMemoryPool> Pool() {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<cuda::LaneMemoryPool> pool = pool_.lock();
    if (!pool) pool_ = pool = std::make_shared<cuda::LaneMemoryPool>(device_);
    return pool;
  }

  const int device_;
  const std::string name_;
  std::mutex mutex_;
  std::weak_ptr<cuda::LaneMemoryPool> pool_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenCudaBackend(int device) {
  int driver = 0, count = 0;
  SG_CUDA(cudaDriverGetVersion, &driver);
  if (driver == 0) return absl::AbortedError("this machine has no NVIDIA driver");
  SG_CUDA(cudaGetDeviceCount, &count);
  if (device < 0 || device >= count) {
    return absl::AbortedError(
        fmt::format("there is no GPU {}: this machine has {}, numbered from 0", device, count));
  }
  cudaDeviceProp properties{};
  SG_CUDA(cudaGetDeviceProperties, &properties, device);
  return std::make_unique<Cuda>(device, properties.name);
}

GpuMemory MemoryOfGpu(int device) {
  size_t free_bytes = 0, total_bytes = 0;
  if (cudaSetDevice(device) == cudaSuccess && cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess) {
    return {total_bytes - free_bytes, free_bytes};
  }
  cudaGetLastError();  // Or this thread's next call would report it.
  return {};
}

std::string CudaArchitectures() { return SWELLGRID_CUDA_ARCHITECTURES; }

}  // namespace swellgrid
