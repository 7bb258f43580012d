// Sums and extremes across threads. Every thread of the warp or block must take part, and each gets the
// result.

#ifndef SWELLGRID_KERNELS_CUDA_REDUCE_CUH_
#define SWELLGRID_KERNELS_CUDA_REDUCE_CUH_

namespace swellgrid::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xffffffff;

template <typename T, typename Combine>
__device__ T AcrossWarp(T value, Combine combine) {
  for (int apart = kWarp / 2; apart > 0; apart /= 2)
    value = combine(value, __shfl_xor_sync(kWholeWarp, value, apart));
  return value;
}

template <typename T>
__device__ T WarpSum(T value) {
  return AcrossWarp(value, [](T a, T b) { return a + b; });
}

__device__ inline float WarpMin(float value) {
  return AcrossWarp(value, [](float a, float b) { return fminf(a, b); });
}
__device__ inline float WarpMax(float value) { return -WarpMin(-value); }

// In the same order every time.
template <typename T>
__device__ T BlockSum(T value) {
  __shared__ T of_warps[kWarp];
  value = WarpSum(value);
  __syncthreads();
  if (threadIdx.x % kWarp == 0) of_warps[threadIdx.x / kWarp] = value;
  __syncthreads();
  return WarpSum(threadIdx.x % kWarp < blockDim.x / kWarp ? of_warps[threadIdx.x % kWarp] : T{});
}

__device__ inline size_t ThreadNumber() { return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; }

// Values that are loaded and stored together.
template <typename T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Pack {
  T at[kCount];
};

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_REDUCE_CUH_
