#ifndef SWELLGRID_KERNELS_CUDA_FAULTS_H_
#define SWELLGRID_KERNELS_CUDA_FAULTS_H_

#include <cstdint>

namespace swellgrid::cuda {

enum class Fault { kUnknown, kOutOfMemory };

// For tests: after this many more CUDA calls, one is reported as failed; -1 is never. Returns what was left
// of the last such count, which is negative once its failure has come.
int64_t FailCallAfter(int64_t calls, Fault fault = Fault::kUnknown);

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_FAULTS_H_
