#include <algorithm>
#include <cfloat>
#include <vector>

#include "kernels/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/analysis.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Rows are worked on in stretches of this many pixels, which stay in the first-level cache.
constexpr int kStretch = 1024;

template <typename T>
Plane<T> PlaneOf(FrameView frame, int first_row = 0) {
  return {reinterpret_cast<const T*>(frame.data), frame.format.size, first_row};
}

void Widen(Range& range, const float* values, int count) {
  const hn::ScalableTag<float> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  auto low = hn::Set(d, range.low), high = hn::Set(d, range.high);
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    low = hn::Min(low, hn::LoadU(d, values + x));
    high = hn::Max(high, hn::LoadU(d, values + x));
  }
  range = {hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high))};
  for (; x < count; ++x) range = {Lesser(range.low, values[x]), Greater(range.high, values[x])};
}

float Median(const float* values, int count) {
  Range range{FLT_MAX, -FLT_MAX};
  Widen(range, values, count);
  const auto at_most = [=](float pivot) HWY_ATTR {
    int found = 0;
#pragma omp simd reduction(+ : found)
    for (int x = 0; x < count; ++x) found += static_cast<int>(values[x] <= pivot);
    return found;
  };
  const auto next_above = [=](float pivot) HWY_ATTR {
    float least = FLT_MAX;
#pragma omp simd reduction(min : least)
    for (int x = 0; x < count; ++x) least = Lesser(least, values[x] > pivot ? values[x] : FLT_MAX);
    return least;
  };
  return MedianByCounting(count, range, at_most, next_above);
}

template <typename T>
void ShiftRow(const Plane<T>& plane, const Shift shift, int y, float* out) {
  const auto [height, width] = plane.size;
  const int begin = Clamp(-shift.dx, 0, width), end = Clamp(width - 1 - shift.dx, begin, width);
  const T *top = plane.row(Clamp(y + shift.dy, 0, height - 1)),
          *bottom = plane.row(Clamp(y + shift.dy + 1, 0, height - 1));
  for (int x = 0; x < begin; ++x) out[x] = shift.At(plane, y, x);
#pragma omp simd
  for (int x = begin; x < end; ++x) {
    out[x] =
        shift.Blend(top[x + shift.dx], top[x + shift.dx + 1], bottom[x + shift.dx], bottom[x + shift.dx + 1]);
  }
  for (int x = end; x < width; ++x) out[x] = shift.At(plane, y, x);
}

void EvenRow(const Bars& bars, int y, int width, float* row) {
  const float median = bars.row_medians[y], median_of_rows = bars.median_of_rows;
#pragma omp simd
  for (int x = 0; x < width; ++x) row[x] = WithoutBar(row[x], median, median_of_rows);
}

void LevelRows(FrameView frame, int first_row, Point offset, const Bars& bars, Rows rows, float* out) {
  const int width = frame.format.size.width;
  const Shift shift(offset);
  for (int y = rows.begin; y < rows.end; ++y, out += width) {
    WithPixelType(frame.format.type,
                  [&]<typename T>(T) { ShiftRow(PlaneOf<T>(frame, first_row), shift, y, out); });
    if (!bars.row_medians.empty()) EvenRow(bars, y, width, out);
  }
}

Bars Level(FrameView frame, Point offset, bool bar_denoise, float* out) {
  const int height = frame.format.size.height, width = frame.format.size.width;
  const Shift shift(offset);
  Bars bars;
  for (int y = 0; y < height; ++y) {
    float* row = out + static_cast<size_t>(y) * width;
    WithPixelType(frame.format.type, [&]<typename T>(T) { ShiftRow(PlaneOf<T>(frame), shift, y, row); });
    if (bar_denoise) bars.row_medians.push_back(Median(row, width));
  }
  if (!bar_denoise) return bars;
  bars.median_of_rows = Median(bars.row_medians.data(), height);
  for (int y = 0; y < height; ++y) EvenRow(bars, y, width, out + static_cast<size_t>(y) * width);
  return bars;
}

// Up to kStretch pixels of row `y`, from `begin`, before the baseline is subtracted.
template <typename T>
void SmoothStretch(const Plane<T>& plane, bool smoothing, int y, int begin, int count, float* out) {
  const SmoothingRows<T> rows(plane, y);
  if (!smoothing) {
#pragma omp simd
    for (int x = 0; x < count; ++x) out[x] = static_cast<float>(rows.centre[begin + x]);
    return;
  }
  HWY_ALIGN float padded[kStretch + 32];
  float* columns = padded + 16;
#pragma omp simd
  for (int x = 0; x < count; ++x) columns[x] = rows.Down(begin + x);
  for (const int x : {-2, -1, count, count + 1}) columns[x] = rows.Down(Reflect(begin + x, plane.size.width));
#pragma omp simd
  for (int x = 0; x < count; ++x)
    out[x] = Smooth(columns[x - 2], columns[x - 1], columns[x], columns[x + 1], columns[x + 2]);
}

void ProcessStretch(const Chain& chain, int y, int begin, int count, float* out) {
  WithPixelType(chain.frame.format.type, [&]<typename T>(T) {
    SmoothStretch(PlaneOf<T>(chain.frame, chain.first_row), chain.smoothing, y, begin, count, out);
  });
  if (chain.baseline == nullptr) return;
  const float* baseline = chain.baseline + static_cast<size_t>(y) * chain.frame.format.size.width + begin;
#pragma omp simd
  for (int x = 0; x < count; ++x) out[x] -= baseline[x];
}

// Calls `visit(y, begin, count)` for stretches of at most `length` pixels that cover the rows.
template <typename Visit>
void EachStretch(Rows rows, int width, int length, Visit visit) {
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < width; x += length) visit(y, x, std::min(length, width - x));
  }
}

void Process(const Chain& chain, Rows rows, float* out) {
  EachStretch(rows, chain.frame.format.size.width, kStretch, [&](int y, int begin, int count) {
    ProcessStretch(chain, y, begin, count, out);
    out += count;
  });
}

Range RangeOf(const Chain& chain) {
  const Size size = chain.frame.format.size;
  Range range{FLT_MAX, -FLT_MAX};
  HWY_ALIGN float values[kStretch];
  EachStretch({0, size.height}, size.width, kStretch, [&](int y, int begin, int count) {
    ProcessStretch(chain, y, begin, count, values);
    Widen(range, values, count);
  });
  return range;
}

void StretchValues(const float* values, int count, GreyScale scale, uint8_t* out) {
#pragma omp simd
  for (int x = 0; x < count; ++x) out[x] = scale.LevelOf(values[x]);
}

void StretchToGrey(const Chain& chain, Range range, uint8_t* out) {
  const Size size = chain.frame.format.size;
  const GreyScale scale(range);
  HWY_ALIGN float values[kStretch];
  EachStretch({0, size.height}, size.width, kStretch, [&](int y, int begin, int count) {
    ProcessStretch(chain, y, begin, count, values);
    StretchValues(values, count, scale, out);
    out += count;
  });
}

// The network runs across the lanes: each comparison orders a whole tile of pixels.
constexpr int kTile = 192;

void Order(float* tiles, std::span<const Comparator> network) {
  const hn::CappedTag<float, 16> d;
  for (const Comparator step : network) {
    float *low = tiles + static_cast<size_t>(step.low) * kTile,
          *high = tiles + static_cast<size_t>(step.high) * kTile;
    for (size_t x = 0; x < kTile; x += hn::Lanes(d)) {
      const auto a = hn::Load(d, low + x), b = hn::Load(d, high + x);
      hn::Store(hn::Min(a, b), d, low + x);
      hn::Store(hn::Max(a, b), d, high + x);
    }
  }
}

void MedianOf(std::span<const Chain> frames, std::span<const Comparator> network, Rows rows, float* out) {
  const int width = frames[0].frame.format.size.width;
  const Buffer buffer(frames.size() * kTile * sizeof(float));
  auto* tiles = buffer.data<float>();
  std::fill_n(tiles, frames.size() * kTile, 0.0F);
  const float *lower = tiles + (frames.size() - 1) / 2 * kTile, *upper = tiles + frames.size() / 2 * kTile;
  EachStretch(rows, width, kTile, [&](int y, int begin, int count) {
    for (size_t i = 0; i < frames.size(); ++i) ProcessStretch(frames[i], y, begin, count, tiles + i * kTile);
    Order(tiles, network);
    float* medians = out + static_cast<size_t>(y) * width + begin;
#pragma omp simd
    for (int x = 0; x < count; ++x) medians[x] = MeanOfTwo(lower[x], upper[x]);
  });
}

}  // namespace swellgrid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::cpu {

HWY_EXPORT(Level);
HWY_EXPORT(LevelRows);
HWY_EXPORT(Process);
HWY_EXPORT(RangeOf);
HWY_EXPORT(StretchToGrey);
HWY_EXPORT(MedianOf);

Bars Level(FrameView frame, Point offset, bool bar_denoise, float* out) {
  return HWY_DYNAMIC_DISPATCH(Level)(frame, offset, bar_denoise, out);
}

void LevelRows(FrameView frame, int first_row, Point offset, const Bars& bars, Rows rows, float* out) {
  HWY_DYNAMIC_DISPATCH(LevelRows)(frame, first_row, offset, bars, rows, out);
}

void Process(const Chain& chain, Rows rows, float* out) { HWY_DYNAMIC_DISPATCH(Process)(chain, rows, out); }

Range RangeOf(const Chain& chain) { return HWY_DYNAMIC_DISPATCH(RangeOf)(chain); }

void StretchToGrey(const Chain& chain, Range range, uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(StretchToGrey)(chain, range, out);
}

void MedianOf(std::span<const Chain> frames, std::span<const Comparator> network, Rows rows, float* out) {
  HWY_DYNAMIC_DISPATCH(MedianOf)(frames, network, rows, out);
}

}  // namespace swellgrid::cpu
#endif  // HWY_ONCE
