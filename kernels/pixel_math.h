// The maths of one pixel, for both back ends. They only map and reduce it.

#ifndef SWELLGRID_KERNELS_PIXEL_MATH_H_
#define SWELLGRID_KERNELS_PIXEL_MATH_H_

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/base/image.h"

#ifdef __CUDACC__
#define SG_ELEMENT __host__ __device__ __forceinline__
#else
#define SG_ELEMENT inline __attribute__((always_inline))
#endif

namespace swellgrid {

struct Range {
  float low = 0;
  float high = 0;
};

// From `begin` up to, but not including, `end`.
struct Rows {
  int begin = 0;
  int end = 0;

  SG_ELEMENT int size() const { return end - begin; }
};

template <typename T>
SG_ELEMENT T Lesser(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
SG_ELEMENT T Greater(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
SG_ELEMENT T Clamp(T value, T low, T high) {
  return Lesser(Greater(value, low), high);
}

SG_ELEMENT uint64_t ComposeWord(uint64_t committed, uint64_t paint_plus, uint64_t paint_minus,
                                uint64_t include, uint64_t exclude) {
  return (((committed | paint_plus) & ~paint_minus) | include) & ~exclude;
}

// Holds the sum of one row exactly, or for floating-point pixels in double precision.
template <typename T>
using RowSum = std::conditional_t<std::is_floating_point_v<T>, double,
                                  std::conditional_t<sizeof(T) < 4, int32_t, int64_t>>;

// The smoothing reaches this far from a pixel.
inline constexpr int kSmoothingRadius = 2;

// OpenCV's BORDER_REFLECT, cba|abcd|dcb, for places up to kSmoothingRadius outside.
SG_ELEMENT int Reflect(int place, int count) {
  return Clamp(place < 0 ? -1 - place : (place >= count ? 2 * count - 1 - place : place), 0, count - 1);
}

// One direction of the 5×5 Gaussian with σ = 0.5: exp(-2 i²), scaled to sum to 1.
template <typename T>
SG_ELEMENT float Smooth(T far_before, T before, T centre, T after, T far_after) {
  // Narrow integers are added as they are, which is as exact and saves conversions.
  using Pair = std::conditional_t<sizeof(T) < 4, int, float>;
  const Pair near = static_cast<Pair>(before) + static_cast<Pair>(after);
  const Pair far = static_cast<Pair>(far_before) + static_cast<Pair>(far_after);
  return static_cast<float>(centre) * 0.78657073F + static_cast<float>(near) * 0.10645077F +
         static_cast<float>(far) * 0.00026386508F;
}

// A frame's rows from `first_row` on.
template <typename T>
struct Plane {
  const T* data = nullptr;
  Size size;
  int first_row = 0;

  SG_ELEMENT const T* row(int y) const { return data + static_cast<size_t>(y - first_row) * size.width; }
  SG_ELEMENT float at(int y, int x) const { return static_cast<float>(row(y)[x]); }
};

// The five rows that row `y` is smoothed from.
template <typename T>
struct SmoothingRows {
  SG_ELEMENT SmoothingRows(const Plane<T>& plane, int y)
      : far_above(plane.row(Reflect(y - 2, plane.size.height))),
        above(plane.row(Reflect(y - 1, plane.size.height))),
        centre(plane.row(y)),
        below(plane.row(Reflect(y + 1, plane.size.height))),
        far_below(plane.row(Reflect(y + 2, plane.size.height))) {}

  SG_ELEMENT float Down(int x) const {
    return Smooth(far_above[x], above[x], centre[x], below[x], far_below[x]);
  }

  const T *far_above, *above, *centre, *below, *far_below;
};

// Down the columns and then along the row, the order in which whole frames are smoothed.
template <typename T>
SG_ELEMENT float SmoothedAt(const Plane<T>& plane, int y, int x) {
  const int width = plane.size.width;
  const SmoothingRows<T> rows(plane, y);
  return Smooth(rows.Down(Reflect(x - 2, width)), rows.Down(Reflect(x - 1, width)), rows.Down(x),
                rows.Down(Reflect(x + 1, width)), rows.Down(Reflect(x + 2, width)));
}

// `baseline` is null where there is none.
template <typename T>
SG_ELEMENT float ProcessedAt(const Plane<T>& plane, bool smoothing, const float* baseline, uint32_t place) {
  const int y = static_cast<int>(place / plane.size.width), x = static_cast<int>(place % plane.size.width);
  return (smoothing ? SmoothedAt(plane, y, x) : plane.at(y, x)) - (baseline != nullptr ? baseline[place] : 0);
}

// Reads a frame at an offset as cv::warpAffine does: to the nearest 1/32 pixel, linearly, repeating the
// border.
struct Shift {
  int dx = 0;
  int dy = 0;
  float weights[4] = {1, 0, 0, 0};

  explicit Shift(Point offset) {
    const auto steps = [](float px) { return (static_cast<int>(std::lrint(px * 1024.0)) + 16) >> 5; };
    const int x = steps(offset.x), y = steps(offset.y);
    const float right = static_cast<float>(x & 31) / 32, down = static_cast<float>(y & 31) / 32;
    dx = x >> 5;
    dy = y >> 5;
    for (int i = 0; i < 4; ++i)
      weights[i] = ((i & 2) != 0 ? down : 1 - down) * ((i & 1) != 0 ? right : 1 - right);
  }

  SG_ELEMENT float Blend(float top_left, float top_right, float bottom_left, float bottom_right) const {
    return top_left * weights[0] + top_right * weights[1] + bottom_left * weights[2] +
           bottom_right * weights[3];
  }

  template <typename T>
  SG_ELEMENT float At(const Plane<T>& plane, int y, int x) const {
    const int last_y = plane.size.height - 1, last_x = plane.size.width - 1;
    const int top = Clamp(y + dy, 0, last_y), bottom = Clamp(y + dy + 1, 0, last_y);
    const int left = Clamp(x + dx, 0, last_x), right = Clamp(x + dx + 1, 0, last_x);
    return Blend(plane.at(top, left), plane.at(top, right), plane.at(bottom, left), plane.at(bottom, right));
  }
};

SG_ELEMENT float MeanOfTwo(float a, float b) { return (a + b) / 2; }

// Turns a float's bits into an integer of the same order, and back.
SG_ELEMENT int32_t FlipIfNegative(int32_t bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; }

SG_ELEMENT int32_t RankKey(float value) {
  int32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return FlipIfNegative(bits);
}

SG_ELEMENT float FromRankKey(int32_t key) {
  const int32_t bits = FlipIfNegative(key);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// The median of `count` values within `range`, by bisection, so that the values are only read and only in
// order. `at_most(pivot)` counts those not above the pivot, and `next_above(pivot)` is the least of the
// others.
template <typename AtMost, typename NextAbove>
SG_ELEMENT float MedianByCounting(int count, Range range, AtMost at_most, NextAbove next_above) {
  int64_t low = RankKey(range.low), high = RankKey(range.high);
  while (low < high) {
    const auto middle = static_cast<int32_t>((low + high) >> 1);
    if (at_most(FromRankKey(middle)) > (count - 1) / 2) {
      high = middle;
    } else {
      low = middle + int64_t{1};
    }
  }
  const float lower = FromRankKey(static_cast<int32_t>(low));
  return at_most(lower) > count / 2 ? lower : MeanOfTwo(lower, next_above(lower));
}

SG_ELEMENT float WithoutBar(float value, float row_median, float median_of_rows) {
  return value - (row_median - median_of_rows);
}

// Divides by one number many times, to the same bits as `/`. A GPU is slow to divide, so there it multiplies
// by the reciprocal and corrects the product by its remainder, which rounds as the division does.
class Divisor {
 public:
  // The power of two keeps the remainder and the reciprocal from underflowing.
  explicit Divisor(float divisor)
      : divisor_(divisor),
        scale_(std::ldexp(1.0F, -Clamp(std::ilogb(divisor), -100, 100))),
        reciprocal_(1 / (divisor * scale_)) {}

  // For a dividend up to the divisor. A quotient under 2⁻⁵⁰ may be off in its last bit.
  SG_ELEMENT float ByReciprocal(float dividend) const {
    const float scaled = dividend * scale_, rough = scaled * reciprocal_;
    return fmaf(fmaf(-rough, divisor_ * scale_, scaled), reciprocal_, rough);
  }

  SG_ELEMENT float Into(float dividend) const {
#ifdef __CUDA_ARCH__
    return ByReciprocal(dividend);
#else
    return dividend / divisor_;
#endif
  }

 private:
  float divisor_, scale_, reciprocal_;
};

// Stretches a range over the grey levels. A range with no width gives 0.
class GreyScale {
 public:
  explicit GreyScale(Range range)
      : low_(range.low),
        width_(range.high > range.low ? range.high - range.low : 1),
        top_(range.high > range.low ? 255 : 0),
        by_width_(width_) {}

  SG_ELEMENT uint8_t LevelOf(float value) const {
    return static_cast<uint8_t>(
        static_cast<int32_t>(by_width_.Into(Clamp(value - low_, 0.0F, width_)) * top_));
  }

 private:
  float low_, width_, top_;
  Divisor by_width_;
};

// 0.7 grey + 0.3 (0, 255, 255), rounded. Green and blue are equal.
SG_ELEMENT uint8_t TintedRed(uint8_t grey) { return static_cast<uint16_t>(7 * grey + 5) / 10; }
SG_ELEMENT uint8_t TintedCyan(uint8_t grey) { return static_cast<uint16_t>(7 * grey + 3 * 255 + 5) / 10; }

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_PIXEL_MATH_H_
