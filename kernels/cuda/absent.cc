// Stands for this folder in a build without CUDA.

#include "kernels/backend.h"
#include "kernels/gpu_memory.h"

namespace swellgrid {

absl::StatusOr<std::unique_ptr<Backend>> OpenCudaBackend(int /*device*/) {
  return absl::AbortedError("this swellgrid was built without CUDA");
}

GpuMemory MemoryOfGpu(int /*device*/) { return {}; }

std::string CudaArchitectures() { return ""; }

}  // namespace swellgrid
