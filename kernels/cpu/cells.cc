#include <algorithm>

#include "kernels/cell_math.h"
#include "kernels/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/cells.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::cpu::HWY_NAMESPACE {

// Three rows at a time, which spares two thirds of the stores.
template <typename T>
void SumColumns(const T* row, int width, int height, ColumnSum<T>* sums) {
  std::fill_n(sums, width, ColumnSum<T>{});
  for (; height >= 3; height -= 3, row += 3 * width) {
#pragma omp simd
    for (int x = 0; x < width; ++x) sums[x] = sums[x] + row[x] + row[x + width] + row[x + 2 * width];
  }
  for (; height > 0; --height, row += width) {
#pragma omp simd
    for (int x = 0; x < width; ++x) sums[x] += row[x];
  }
}

// With the width known to the compiler, the narrow cells of small frames are averaged in vectors too.
template <typename T, int kWidth>
void MeansOfWidth(const ColumnSum<T>* sums, int cells, int height, float* means) {
#pragma omp simd
  for (int i = 0; i < cells; ++i) means[i] = CellMean<T>(sums + i * kWidth, kWidth, height);
}

void CellMeans(FrameView frame, int cell_px, Buffer& scratch, float* means) {
  const int height = frame.format.size.height, width = frame.format.size.width, whole = width / cell_px;
  scratch.Reserve(sizeof(double) * width);
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    auto* sums = scratch.data<ColumnSum<T>>();
    for (int top = 0; top < height; top += cell_px) {
      const int rows = std::min(cell_px, height - top);
      SumColumns(frame.row<T>(top), width, rows, sums);
      if (cell_px == 1) MeansOfWidth<T, 1>(sums, whole, rows, means);
      if (cell_px == 2) MeansOfWidth<T, 2>(sums, whole, rows, means);
      int left = cell_px <= 2 ? whole * cell_px : 0;
      for (means += left / cell_px; left < width; left += cell_px)
        *means++ = CellMean<T>(sums + left, std::min(cell_px, width - left), rows);
    }
  });
}

}  // namespace swellgrid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::cpu {

HWY_EXPORT(CellMeans);

void CellMeans(FrameView frame, int cell_px, Buffer& scratch, float* means) {
  HWY_DYNAMIC_DISPATCH(CellMeans)(frame, cell_px, scratch, means);
}

}  // namespace swellgrid::cpu
#endif  // HWY_ONCE
