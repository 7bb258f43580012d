#include <cfloat>

#include "kernels/cuda/kernels.h"
#include "kernels/cuda/reduce.cuh"

namespace swellgrid::cuda {
namespace {

constexpr int kThreads = 128;

template <typename T>
Plane<T> PlaneOf(FrameView frame) {
  return {frame.row<T>(0), frame.format.size};
}

template <typename T>
__global__ void ShiftKernel(Plane<T> plane, Shift shift, float* __restrict__ out) {
  constexpr int kRows = 4;
  const int x = ThreadNumber();
  if (x >= plane.size.width) return;
  float values[kRows];
  for (int i = 0; i < kRows; ++i) values[i] = shift.At(plane, blockIdx.y * kRows + i, x);
  for (int i = 0, y = blockIdx.y * kRows; i < kRows && y < plane.size.height; ++i, ++y) {
    out[static_cast<size_t>(y) * plane.size.width + x] = values[i];
  }
}

// A warp for each row.
__global__ void RowMedianKernel(const float* __restrict__ frame, int width, float* __restrict__ medians) {
  const float* row = frame + static_cast<size_t>(blockIdx.x) * width;
  const auto fold = [&](auto result, auto step) {
#pragma unroll 8
    for (int x = threadIdx.x; x < width; x += kWarp) result = step(result, row[x]);
    return result;
  };
  const Range range{WarpMin(fold(FLT_MAX, Lesser<float>)), WarpMax(fold(-FLT_MAX, Greater<float>))};
  const auto at_most = [&](float pivot) {
    return WarpSum(fold(0, [=](int found, float v) { return found + (v <= pivot); }));
  };
  const auto next_above = [&](float pivot) {
    return WarpMin(fold(FLT_MAX, [=](float least, float v) { return v > pivot ? Lesser(least, v) : least; }));
  };
  const float median = MedianByCounting(width, range, at_most, next_above);
  if (threadIdx.x == 0) medians[blockIdx.x] = median;
}

__global__ void BarKernel(float* __restrict__ frame, Size size, const float* __restrict__ medians) {
  float* row = frame + static_cast<size_t>(blockIdx.x) * size.width;
  const float median = medians[blockIdx.x], median_of_rows = medians[size.height];
#pragma unroll 8
  for (int x = threadIdx.x; x < size.width; x += kThreads)
    row[x] = WithoutBar(row[x], median, median_of_rows);
}

// In the fused chain a thread has four columns of kChainRows rows in registers. It smooths down its own
// columns, and along the row with its neighbours' results, so a warp's two end threads only serve the others.
constexpr int kChainRows = 8;
constexpr int kChainColumns = 4 * (kWarp - 2);

// Four pixels of a row, from x. `whole` says that they are all in the frame and aligned.
struct Quad {
  int x;
  int width;
  bool whole;

  template <typename T>
  __device__ Pack<float, 4> Load(const T* __restrict__ row) const {
    Pack<T, 4> stored;
    if (whole) {
      stored = *reinterpret_cast<const Pack<T, 4>*>(row + x);
    } else {
      for (int i = 0; i < 4; ++i) stored.at[i] = row[Reflect(x + i, width)];
    }
    Pack<float, 4> values;
    for (int i = 0; i < 4; ++i) values.at[i] = static_cast<float>(stored.at[i]);
    return values;
  }

  template <typename T>
  __device__ void Store(Pack<T, 4> values, T* row) const {
    if (whole) {
      *reinterpret_cast<Pack<T, 4>*>(row + x) = values;
      return;
    }
    for (int i = 0; i < 4; ++i) {
      if (x + i < width) row[x + i] = values.at[i];
    }
  }
};

// The three ends of the chain.
struct ToFloats {
  float* out;
  int first_row;

  __device__ void Take(Quad quad, int y, Pack<float, 4> values) {
    quad.Store(values, out + static_cast<size_t>(y - first_row) * quad.width);
  }
  __device__ void Finish() {}
};

struct ToGrey {
  uint8_t* out;
  GreyScale scale;

  __device__ void Take(Quad quad, int y, Pack<float, 4> values) {
    Pack<uint8_t, 4> grey;
    for (int i = 0; i < 4; ++i) grey.at[i] = scale.LevelOf(values.at[i]);
    quad.Store(grey, out + static_cast<size_t>(y) * quad.width);
  }
  __device__ void Finish() {}
};

struct ToRange {
  int32_t* keys;
  Range range{FLT_MAX, -FLT_MAX};

  __device__ void Take(Quad quad, int /*y*/, Pack<float, 4> values) {
    for (int i = 0; i < 4; ++i) {
      if (quad.x + i < quad.width)
        range = {Lesser(range.low, values.at[i]), Greater(range.high, values.at[i])};
    }
  }
  __device__ void Finish() {
    const int32_t low = RankKey(WarpMin(range.low)), high = RankKey(WarpMax(range.high));
    if (threadIdx.x % kWarp != 0) return;
    if (low < __ldcg(keys)) atomicMin(keys, low);
    if (high > __ldcg(keys + 1)) atomicMax(keys + 1, high);
  }
};

// kInside says that no edge of the frame or of `rows` is within the warp's reach.
template <bool kInside, typename T, typename End>
__device__ __forceinline__ void RunChain(Plane<T> plane, bool smoothing, const float* __restrict__ baseline,
                                         Rows rows, int x, End& end) {
  const int lane = threadIdx.x % kWarp, width = plane.size.width;
  const Quad quad{x, width, kInside};
  const bool writes = lane > 0 && lane < kWarp - 1 && (kInside || x < width);
  Pack<float, 4> window[kChainRows + 4], below[kChainRows] = {};
#pragma unroll
  for (int i = 0; i < kChainRows + 4; ++i) {
    const int y = rows.begin + i - 2;
    window[i] = quad.Load(plane.row(kInside ? y : Reflect(y, plane.size.height)));
  }
#pragma unroll
  for (int i = 0; i < kChainRows; ++i) {
    const int y = kInside ? rows.begin + i : Lesser(rows.begin + i, rows.end - 1);
    if (baseline != nullptr) below[i] = quad.Load(baseline + static_cast<size_t>(y) * width);
  }
#pragma unroll
  for (int i = 0; i < kChainRows; ++i) {
    Pack<float, 4> values = window[i + 2];
    if (smoothing) {
      float columns[8];
      for (int k = 0; k < 4; ++k) {
        columns[k + 2] = Smooth(window[i].at[k], window[i + 1].at[k], window[i + 2].at[k],
                                window[i + 3].at[k], window[i + 4].at[k]);
      }
      for (int k = 0; k < 2; ++k) {
        columns[k] = __shfl_up_sync(kWholeWarp, columns[k + 4], 1);
        columns[k + 6] = __shfl_down_sync(kWholeWarp, columns[k + 2], 1);
      }
      for (int k = 0; k < 4; ++k)
        values.at[k] = Smooth(columns[k], columns[k + 1], columns[k + 2], columns[k + 3], columns[k + 4]);
    }
    for (int k = 0; k < 4; ++k) values.at[k] -= below[i].at[k];
    if (writes && (kInside || rows.begin + i < rows.end)) end.Take(quad, rows.begin + i, values);
  }
}

template <typename T, typename End>
__global__ void __launch_bounds__(kThreads)
    ChainKernel(Plane<T> plane, bool smoothing, const float* __restrict__ baseline, Rows rows, End end) {
  const int first = blockIdx.x * kChainColumns - 4, x = first + 4 * (threadIdx.x % kWarp);
  rows.begin += (blockIdx.y * (kThreads / kWarp) + threadIdx.x / kWarp) * kChainRows;
  if (rows.begin >= rows.end) return;
  if (plane.size.width % 4 == 0 && first >= 0 && first + 4 * kWarp <= plane.size.width && rows.begin >= 2 &&
      rows.begin + kChainRows <= Lesser(rows.end, plane.size.height - 2)) {
    RunChain<true>(plane, smoothing, baseline, rows, x, end);
  } else {
    RunChain<false>(plane, smoothing, baseline, rows, x, end);
  }
  end.Finish();
}

template <typename End>
void LaunchChain(cudaStream_t stream, Chain chain, Rows rows, End end) {
  const dim3 blocks(BlocksFor(chain.frame.format.size.width, kChainColumns),
                    BlocksFor(rows.size(), kChainRows * kThreads / kWarp));
  WithPixelType(chain.frame.format.type, [&]<typename T>(T) {
    ChainKernel<<<blocks, kThreads, 0, stream>>>(PlaneOf<T>(chain.frame), chain.smoothing, chain.baseline,
                                                 rows, end);
  });
}

template <typename T>
__global__ void SampleKernel(Plane<T> plane, bool smoothing, const float* baseline, const uint32_t* places,
                             size_t count, float* out) {
  if (const size_t i = ThreadNumber(); i < count) out[i] = ProcessedAt(plane, smoothing, baseline, places[i]);
}

// A thread for each pixel. Its values go to shared memory if they fit, and are otherwise ordered where they
// are.
template <bool kShared>
__global__ void MedianKernel(float* band, int frames, size_t pixels, const Comparator* __restrict__ network,
                             int steps, float* out) {
  extern __shared__ float tile[];
  const size_t pixel = ThreadNumber();
  if (pixel >= pixels) return;
  float* values = kShared ? tile + threadIdx.x : band + pixel;
  const size_t stride = kShared ? kThreads : pixels;
#pragma unroll 8
  for (int i = 0; kShared && i < frames; ++i) values[i * stride] = band[i * pixels + pixel];
  for (int i = 0; i < steps; ++i) {
    float &low = values[network[i].low * stride], &high = values[network[i].high * stride];
    const float a = low, b = high;
    low = Lesser(a, b);
    high = Greater(a, b);
  }
  out[pixel] = MeanOfTwo(values[(frames - 1) / 2 * stride], values[frames / 2 * stride]);
}

}  // namespace

void ShiftBack(cudaStream_t stream, FrameView frame, Point offset, float* out) {
  const dim3 blocks(BlocksFor(frame.format.size.width, kThreads), BlocksFor(frame.format.size.height, 4));
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    ShiftKernel<<<blocks, kThreads, 0, stream>>>(PlaneOf<T>(frame), Shift(offset), out);
  });
}

void RemoveBars(cudaStream_t stream, float* frame, Size size, float* medians) {
  RowMedianKernel<<<size.height, kWarp, 0, stream>>>(frame, size.width, medians);
  RowMedianKernel<<<1, kWarp, 0, stream>>>(medians, size.height, medians + size.height);
  BarKernel<<<size.height, kThreads, 0, stream>>>(frame, size, medians);
}

void Process(cudaStream_t stream, Chain chain, Rows rows, float* out) {
  LaunchChain(stream, chain, rows, ToFloats{out, rows.begin});
}

void Sample(cudaStream_t stream, Chain chain, const uint32_t* places, size_t count, float* out) {
  WithPixelType(chain.frame.format.type, [&]<typename T>(T) {
    SampleKernel<<<BlocksFor(count, kThreads), kThreads, 0, stream>>>(
        PlaneOf<T>(chain.frame), chain.smoothing, chain.baseline, places, count, out);
  });
}

void FindRange(cudaStream_t stream, Chain chain, int32_t* keys) {
  LaunchChain(stream, chain, {0, chain.frame.format.size.height}, ToRange{keys});
}

void StretchToGrey(cudaStream_t stream, Chain chain, Range range, uint8_t* out) {
  LaunchChain(stream, chain, {0, chain.frame.format.size.height}, ToGrey{out, GreyScale(range)});
}

void MedianOf(cudaStream_t stream, float* band, int frames, size_t pixels, const Comparator* network,
              int steps, float* out) {
  constexpr size_t kSharedBytes = 48 << 10;
  const size_t tile_bytes = sizeof(float) * frames * kThreads;
  const bool fits = tile_bytes <= kSharedBytes;
  (fits ? MedianKernel<true>
        : MedianKernel<false>)<<<BlocksFor(pixels, kThreads), kThreads, fits ? tile_bytes : 0, stream>>>(
      band, frames, pixels, network, steps, out);
}

}  // namespace swellgrid::cuda
