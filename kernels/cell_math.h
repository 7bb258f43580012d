// The maths of averaging a frame into square cells, for both back ends. Each column of a cell is summed from
// the top down, and the columns from left to right. Sums of integers are exact, so the means are equal.

#ifndef SWELLGRID_KERNELS_CELL_MATH_H_
#define SWELLGRID_KERNELS_CELL_MATH_H_

#include "kernels/pixel_math.h"

namespace swellgrid {

inline constexpr int kMaxCellPx = 256;

// The last row and column of cells may be cut short by the frame's edge.
constexpr Size CellsOf(Size frame, int cell_px) {
  return {(frame.height + cell_px - 1) / cell_px, (frame.width + cell_px - 1) / cell_px};
}

// The narrowest type that holds the sum of kMaxCellPx pixels.
template <typename T>
using ColumnSum =
    std::conditional_t<sizeof(T) == 1, std::conditional_t<std::is_signed_v<T>, int16_t, uint16_t>, RowSum<T>>;

template <typename T>
SG_ELEMENT float CellMean(const ColumnSum<T>* columns, int width, int height) {
  std::conditional_t<sizeof(T) == 2, int64_t, RowSum<T>> sum = 0;
  for (int x = 0; x < width; ++x) sum += columns[x];
  return static_cast<float>(sum) * (1.0F / static_cast<float>(width * height));
}

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_CELL_MATH_H_
