#include "kernels/cuda/kernels.h"
#include "kernels/cuda/reduce.cuh"

namespace swellgrid::cuda {
namespace {

constexpr int kThreads = 256;

__global__ void ComposeKernel(Layers layers, size_t words, uint64_t* composed, uint64_t* measured,
                              uint32_t* counts) {
  const size_t i = ThreadNumber();
  uint64_t all = 0, inside = 0;
  if (i < words) {
    const auto word = [i](const uint64_t* layer) { return layer != nullptr ? __ldg(layer + i) : 0; };
    const uint64_t roi = layers.roi != nullptr ? word(layers.roi) : ~uint64_t{0};
    all = ComposeWord(word(layers.committed), word(layers.paint_plus), word(layers.paint_minus),
                      word(layers.include), word(layers.exclude));
    inside = all & roi;
    composed[i] = all;
    measured[i] = inside;
  }
  const int both = BlockSum(__popcll(all) | __popcll(inside) << 16);
  if (threadIdx.x < 2 && both != 0) atomicAdd(counts + threadIdx.x, both >> (16 * threadIdx.x) & 0xffff);
}

__global__ void FlattenKernel(MaskView roi, Size size, uint32_t* flat) {
  const size_t place = ThreadNumber();
  const bool in_frame = place < size.pixels();
  const bool inside =
      in_frame && (roi.words == nullptr || (roi.From(place / size.width, place % size.width) & 1) != 0);
  const uint32_t bits = __ballot_sync(kWholeWarp, inside);
  if (in_frame && place % kWarp == 0) flat[place / kWarp] = bits;
}

template <typename T>
__global__ void SumKernel(const T* __restrict__ frame, uint32_t packs, const uint32_t* __restrict__ roi,
                          double* partial_sums) {
  constexpr int kCount = 16 / sizeof(T);
  double sum = 0;
#pragma unroll 4
  for (uint32_t i = ThreadNumber(); i < packs; i += kPartialSums * kThreads) {
    const auto pack = reinterpret_cast<const Pack<T, kCount>*>(frame)[i];
    const uint32_t inside = roi[i * kCount / 32] >> (i * kCount % 32);
    RowSum<T> of_pack = 0;
    for (int k = 0; k < kCount; ++k) of_pack += (inside >> k & 1) != 0 ? pack.at[k] : T{};
    sum += static_cast<double>(of_pack);
  }
  sum = BlockSum(sum);
  if (threadIdx.x == 0) partial_sums[blockIdx.x] = sum;
}

}  // namespace

void Compose(cudaStream_t stream, Layers layers, size_t words, uint64_t* composed, uint64_t* measured,
             uint32_t* counts) {
  static_assert(kThreads * 64 < 1 << 15, "a block's two counts share an int");
  ComposeKernel<<<BlocksFor(words, kThreads), kThreads, 0, stream>>>(layers, words, composed, measured,
                                                                     counts);
}

void FlattenRoi(cudaStream_t stream, MaskView roi, Size size, uint32_t* flat) {
  FlattenKernel<<<BlocksFor(size.pixels(), kThreads), kThreads, 0, stream>>>(roi, size, flat);
}

void SumInRoi(cudaStream_t stream, FrameView frame, const uint32_t* flat_roi, double* partial_sums) {
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    SumKernel<<<kPartialSums, kThreads, 0, stream>>>(frame.row<T>(0), BlocksFor(frame.format.bytes(), 16),
                                                     flat_roi, partial_sums);
  });
}

}  // namespace swellgrid::cuda
