// How full a GPU is, and the error of one that is too full.

#ifndef SWELLGRID_KERNELS_GPU_MEMORY_H_
#define SWELLGRID_KERNELS_GPU_MEMORY_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace swellgrid {

// Of the whole card, with what other processes use.
struct GpuMemory {
  uint64_t used_bytes = 0;
  uint64_t free_bytes = 0;
};

// It opens the GPU if that is not open. Zeros if the driver does not say.
GpuMemory MemoryOfGpu(int device);

// It is kAborted, as all of a GPU's errors are. Unlike the others, it leaves the GPU fit for more work.
inline constexpr char kGpuOutOfMemoryPayload[] = "swellgrid/gpu-out-of-memory";

inline absl::Status GpuOutOfMemory(const std::string& message) {
  absl::Status status = absl::AbortedError(message);
  status.SetPayload(kGpuOutOfMemoryPayload, {});
  return status;
}

inline bool IsGpuOutOfMemory(const absl::Status& status) {
  return status.GetPayload(kGpuOutOfMemoryPayload).has_value();
}

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_GPU_MEMORY_H_
