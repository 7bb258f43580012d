// A byte depends on its left neighbour, so a row cannot be spread over a vector. Instead each lane takes a
// row of its own and runs one byte behind the lane above, whose last result is then the byte overhead.

#include "core/formats/image/png/png_unfilter.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace swellgrid {
namespace {

// The compiler's own vectors: 16 lanes need no dispatch, as every 64-bit processor has them.
using Lanes = uint8_t __attribute__((vector_size(kUnfilterRows)));
using Square = std::array<Lanes, kUnfilterRows>;

enum Filter : uint8_t { kNone, kSub, kUp, kAverage, kPaeth };

constexpr Lanes kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

[[gnu::always_inline]] inline void Transpose(Square& square) {
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    const Square from = square;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      square[2 * i] = __builtin_shufflevector(from[i], from[i + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                              6, 22, 7, 23);
      square[2 * i + 1] = __builtin_shufflevector(from[i], from[i + 8], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                                  13, 29, 14, 30, 15, 31);
    }
  }
}

Lanes Min(Lanes a, Lanes b) { return a < b ? a : b; }
Lanes Max(Lanes a, Lanes b) { return a > b ? a : b; }
Lanes Distance(Lanes a, Lanes b) { return Max(a, b) - Min(a, b); }

// Paeth's choice without leaving 8 bits. Its estimate is nearest the corner only if the corner lies between
// the other two, and then the distance to the corner is the difference of the other two distances.
Lanes Paeth(Lanes left, Lanes up, Lanes corner) {
  const Lanes to_left = Distance(up, corner);
  const Lanes to_up = Distance(left, corner);
  const Lanes not_between = (Min(left, corner) == corner) == (Min(up, corner) == corner);
  const Lanes to_corner = Distance(to_left, to_up) | not_between;
  const Lanes nearer = Min(to_left, to_up);
  const Lanes side = nearer == to_left ? left : up;
  return Min(nearer, to_corner) == nearer ? side : corner;
}

// With kSimple, the rows use only the filters that copy a neighbour.
template <int kPixelBytes, bool kSimple>
void Sweep(const std::array<const uint8_t*, kUnfilterRows>& rows, Lanes filters, size_t row_bytes,
           uint8_t* plain, size_t stride) {
  const Lanes is_paeth = filters == uint8_t{kPaeth};
  const Lanes is_average = filters == uint8_t{kAverage};
  const Lanes is_sub = filters == uint8_t{kSub};
  const Lanes is_up = filters == uint8_t{kUp};
  const uint8_t* above = plain - stride;
  // The latest first.
  std::array<Lanes, kPixelBytes> lefts{};
  std::array<Lanes, kPixelBytes> ups{};
  for (size_t x = 0; x < row_bytes + kUnfilterRows - 1; x += kUnfilterRows) {
    Square square;
#pragma GCC unroll 16
    for (int row = 0; row < kUnfilterRows; ++row)
      std::memcpy(&square[row], rows[row] + x - row, sizeof(Lanes));
    // What lies before a row's start must count as zero.
    for (uint8_t row = 0; x == 0 && row < kUnfilterRows; ++row)
      square[row] &= static_cast<Lanes>(kLaneNumbers >= row);
    Transpose(square);
#pragma GCC unroll 16
    for (int step = 0; step < kUnfilterRows; ++step) {
      const Lanes left = lefts.back();
      const Lanes up =
          __builtin_shufflevector(lefts[0], Lanes{}, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14) |
          Lanes{above[x + step]};
      square[step] += (left & is_sub) | (up & is_up);
      if constexpr (!kSimple) {
        square[step] += ((left & up) + ((left ^ up) >> 1)) & is_average;
        square[step] += Paeth(left, up, ups.back()) & is_paeth;
      }
#pragma GCC unroll 8
      for (int age = kPixelBytes - 1; age > 0; --age) {
        lefts[age] = lefts[age - 1];
        ups[age] = ups[age - 1];
      }
      lefts[0] = square[step];
      ups[0] = up;
    }
    Transpose(square);
#pragma GCC unroll 16
    for (int row = 0; row < kUnfilterRows; ++row)
      std::memcpy(plain + row * stride + x - row, &square[row], sizeof(Lanes));
  }
}

template <int kPixelBytes>
auto SweepFor(uint8_t highest_filter) {
  return highest_filter <= kUp ? Sweep<kPixelBytes, true> : Sweep<kPixelBytes, false>;
}

}  // namespace

bool UnfilterRows(const uint8_t* filtered, int rows, size_t row_bytes, int pixel_bytes, uint8_t* plain,
                  size_t stride) {
  std::array<const uint8_t*, kUnfilterRows> starts{};
  Lanes filters{};
  uint8_t highest = kNone;
  for (int row = 0; row < kUnfilterRows; ++row) {
    // Spare lanes repeat the last row.
    starts[row] = filtered + std::min(row, rows - 1) * (row_bytes + 1) + 1;
    filters[row] = starts[row][-1];
    highest = std::max(highest, starts[row][-1]);
  }
  if (highest > kPaeth) return false;
  const std::array sweeps = {SweepFor<1>(highest), SweepFor<2>(highest), SweepFor<3>(highest),
                             SweepFor<4>(highest), SweepFor<6>(highest), SweepFor<8>(highest)};
  sweeps[pixel_bytes <= 4 ? pixel_bytes - 1 : pixel_bytes / 2 + 1](starts, filters, row_bytes, plain, stride);
  return true;
}

}  // namespace swellgrid
