// How full a GPU is.

#ifndef SWELLGRID_KERNELS_GPU_MEMORY_H_
#define SWELLGRID_KERNELS_GPU_MEMORY_H_

#include <cstdint>

namespace swellgrid {

// Of the whole card, with what other processes use.
struct GpuMemory {
  uint64_t used_bytes = 0;
  uint64_t free_bytes = 0;
};

// It opens the GPU if that is not open. Zeros if the driver does not say.
GpuMemory MemoryOfGpu(int device);

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_GPU_MEMORY_H_
