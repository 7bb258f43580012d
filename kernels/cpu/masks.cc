#include <array>
#include <numeric>

#include "kernels/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/masks.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::cpu::HWY_NAMESPACE {

void Compose(const MaskLayers& layers, const BitMask* roi, ComposedMask& mask) {
  static constexpr std::array<uint64_t, BitMask::WordsPerRow({1, kMaxFrameSide})> kNothing{};
  const Size size = mask.composed.size();
  const size_t words = BitMask::WordsPerRow(size);
  int64_t composed_px = 0, measured_px = 0;
  for (int y = 0; y < size.height; ++y) {
    const auto row = [y](const auto& layer) { return layer ? layer->row(y) : kNothing.data(); };
    const uint64_t *committed = row(layers.committed), *plus = row(layers.paint_plus),
                   *minus = row(layers.paint_minus);
    const uint64_t *include = row(layers.include), *exclude = row(layers.exclude);
    uint64_t *composed = mask.composed.row(y), *measured = mask.measured.row(y);
    const uint64_t* inside = roi != nullptr ? roi->row(y) : composed;
#pragma omp simd
    for (size_t i = 0; i < words; ++i)
      composed[i] = ComposeWord(committed[i], plus[i], minus[i], include[i], exclude[i]);
    for (size_t i = 0; i < words; ++i) {
      measured[i] = composed[i] & inside[i];
      composed_px += __builtin_popcountll(composed[i]);
      measured_px += __builtin_popcountll(measured[i]);
    }
  }
  mask.composed_px = composed_px;
  mask.measured_px = measured_px;
}

double SumOfBytes(const uint8_t* bytes, int count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<uint8_t> d;
  const hn::Repartition<uint64_t, decltype(d)> wide;
  const int lanes = static_cast<int>(hn::Lanes(d));
  if (count < lanes) return std::accumulate(bytes, bytes + count, 0);
  // The last vector overlaps the one before it, and counts only the bytes that are new.
  auto sums = hn::SumsOf8(
      hn::IfThenZeroElse(hn::FirstN(d, lanes - count % lanes), hn::LoadU(d, bytes + count - lanes)));
  for (int x = 0; x + lanes <= count; x += lanes) sums = hn::Add(sums, hn::SumsOf8(hn::LoadU(d, bytes + x)));
  return static_cast<double>(hn::GetLane(hn::SumOfLanes(wide, sums)));
}

// In a fixed number of lanes, so that the order of additions does not follow the width of the processor's
// vectors.
template <typename T>
double SumOfRun(const T* values, int count) {
  constexpr int kLanes = 8;
  std::array<RowSum<T>, kLanes> sums{};
  int x = 0;
  if constexpr (std::is_same_v<T, uint8_t>) return SumOfBytes(values, count);
  if constexpr (std::is_integral_v<T>) {
    RowSum<T> sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; ++i) sum += values[i];
    return static_cast<double>(sum);
  }
  for (; x + kLanes <= count; x += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] += values[x + lane];
  }
  return std::accumulate(values + x, values + count, std::accumulate(sums.begin(), sums.end(), 0.0));
}

double SumOver(FrameView frame, std::span<const PixelRun> runs) {
  return WithPixelType(frame.format.type, [&]<typename T>(T) {
    double sum = 0;
    for (const PixelRun& run : runs) sum += SumOfRun(frame.row<T>(run.y) + run.begin, run.end - run.begin);
    return sum;
  });
}

}  // namespace swellgrid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::cpu {

HWY_EXPORT(Compose);
HWY_EXPORT(SumOver);

void Compose(const MaskLayers& layers, const BitMask* roi, ComposedMask& mask) {
  HWY_DYNAMIC_DISPATCH(Compose)(layers, roi, mask);
}

double SumOver(FrameView frame, std::span<const PixelRun> runs) {
  return HWY_DYNAMIC_DISPATCH(SumOver)(frame, runs);
}

}  // namespace swellgrid::cpu
#endif  // HWY_ONCE
