#include "kernels/cuda/kernels.h"
#include "kernels/cuda/reduce.cuh"

namespace swellgrid::cuda {
namespace {

constexpr int kThreads = 1024;

// A block for each pair, a thread for each point.
__global__ void __launch_bounds__(kThreads)
    AdvanceKernel(const PolygonAndPoints* pairs, double min_px, Advance* advances) {
  const PolygonAndPoints pair = pairs[blockIdx.x];
  Advance own;
  for (int i = threadIdx.x; i < pair.count; i += kThreads)
    OutsideSearch<1>(pair.points + i, 1).AddTo(own, pair.polygon, min_px);
  const Advance all{BlockSum(own.sum_px), BlockSum(own.points)};
  if (threadIdx.x == 0) advances[blockIdx.x] = all;
}

}  // namespace

void MeasureAdvances(cudaStream_t stream, const PolygonAndPoints* pairs, size_t count, double min_px,
                     Advance* advances) {
  AdvanceKernel<<<count, kThreads, 0, stream>>>(pairs, min_px, advances);
}

}  // namespace swellgrid::cuda
