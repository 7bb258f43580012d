#include "kernels/cell_math.h"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/reduce.cuh"

namespace swellgrid::cuda {
namespace {

constexpr int kThreads = 128;

// A thread sums kCount neighbouring columns over one row of cells.
template <typename T, int kCount>
__global__ void ColumnsKernel(const T* __restrict__ frame, Size size, int cell_px,
                              ColumnSum<T>* __restrict__ columns) {
  const int x = ThreadNumber() * kCount, top = blockIdx.y * cell_px;
  if (x >= size.width) return;
  const int bottom = Lesser(top + cell_px, size.height);
  Pack<ColumnSum<T>, kCount> sums = {};
#pragma unroll 4
  for (int y = top; y < bottom; ++y) {
    const auto pack =
        *reinterpret_cast<const Pack<T, kCount>*>(frame + static_cast<size_t>(y) * size.width + x);
    for (int k = 0; k < kCount; ++k) sums.at[k] += pack.at[k];
  }
  *reinterpret_cast<decltype(sums)*>(columns + static_cast<size_t>(blockIdx.y) * size.width + x) = sums;
}

template <typename T>
__global__ void MeansKernel(const ColumnSum<T>* __restrict__ columns, Size size, int cell_px, int per_row,
                            float* __restrict__ means) {
  const int cell = ThreadNumber(), row = blockIdx.y, left = cell * cell_px;
  if (cell >= per_row) return;
  means[static_cast<size_t>(row) * per_row + cell] =
      CellMean<T>(columns + static_cast<size_t>(row) * size.width + left, Lesser(cell_px, size.width - left),
                  Lesser(cell_px, size.height - row * cell_px));
}

// It loads the most bytes at a time, up to kCount pixels, on which every row starts.
template <typename T, int kCount>
void SumColumns(cudaStream_t stream, FrameView frame, int cell_px, ColumnSum<T>* columns) {
  const Size size = frame.format.size;
  if constexpr (kCount > 1) {
    if (size.width % kCount != 0) return SumColumns<T, kCount / 2>(stream, frame, cell_px, columns);
  }
  const dim3 blocks(BlocksFor(size.width / kCount, kThreads), CellsOf(size, cell_px).height);
  ColumnsKernel<T, kCount><<<blocks, kThreads, 0, stream>>>(frame.row<T>(0), size, cell_px, columns);
}

}  // namespace

void CellMeans(cudaStream_t stream, FrameView frame, int cell_px, void* columns, float* means) {
  const Size cells = CellsOf(frame.format.size, cell_px);
  const dim3 blocks(BlocksFor(cells.width, kThreads), cells.height);
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    auto* sums = static_cast<ColumnSum<T>*>(columns);
    SumColumns<T, 16 / sizeof(T)>(stream, frame, cell_px, sums);
    MeansKernel<T><<<blocks, kThreads, 0, stream>>>(sums, frame.format.size, cell_px, cells.width, means);
  });
}

}  // namespace swellgrid::cuda
