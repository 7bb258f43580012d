#include "worker/find/vectors/rows.h"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/find/vectors/rows.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::finding::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// In so many running sums whatever the vectors' width, so that all processors round alike.
template <typename T, typename Term>
HWY_INLINE T SumOfTerms(size_t count, Term term) {
  constexpr size_t kSums = 16;
  std::array<T, kSums> sums{};
  size_t i = 0;
  for (; i + kSums <= count; i += kSums) {
#pragma omp simd
    for (size_t k = 0; k < kSums; ++k) sums[k] += term(i + k);
  }
  T sum = 0;
  for (; i < count; ++i) sum += term(i);
  for (size_t k = 0; k < kSums / 4; ++k) sum += (sums[k] + sums[k + 4]) + (sums[k + 8] + sums[k + 12]);
  return sum;
}

double SumOf(std::span<const float> values) {
  return SumOfTerms<double>(values.size(), [&](size_t i) HWY_ATTR { return values[i]; });
}

void AddMultiple(std::span<float> to, float multiple, const float* values) {
#pragma omp simd
  for (size_t i = 0; i < to.size(); ++i) to[i] += multiple * values[i];
}

void AddSizes(std::span<float> to, const float* values, const float* limits) {
#pragma omp simd
  for (size_t i = 0; i < to.size(); ++i) {
    const float size = std::abs(values[i]), limit = limits[i];
    to[i] += size < limit ? size : limit;
  }
}

// Calls `step(d, i)` for each vector of `count` values, and for the rest with vectors of one lane.
template <typename Step>
HWY_INLINE void ForEachVector(size_t count, Step step) {
  const hn::CappedTag<float, 16> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) step(d, i);
  for (; i < count; ++i) step(hn::CappedTag<float, 1>(), i);
}

Range ClampAndMeasure(std::span<float> values, float largest) {
  const hn::ScalableTag<float> d;
  const auto most = hn::Set(d, largest), least = hn::Neg(most);
  auto low = most, high = least;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    auto some = hn::LoadU(d, &values[i]);
    some = hn::IfThenElse(hn::Gt(some, least), hn::Min(some, most), least);
    hn::StoreU(some, d, &values[i]);
    low = hn::Min(low, some);
    high = hn::Max(high, some);
  }
  Range range{hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high))};
  for (float& value : values.subspan(i)) {
    value = value > -largest ? std::min(value, largest) : -largest;
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range;
}

void Encode(std::span<const float> values, float low, float per_unit, uint16_t* codes) {
#pragma omp simd
  for (size_t i = 0; i < values.size(); ++i)
    codes[i] = static_cast<uint16_t>(static_cast<int>((values[i] - low) * per_unit + 0.25F));
}

CodeChange ChangeOf(std::span<const uint16_t> codes, const uint16_t* older, float ratio) {
  return {SumOfTerms<float>(codes.size(), [&](size_t i) HWY_ATTR { return codes[i]; }),
          SumOfTerms<float>(codes.size(),
                            [&](size_t i) HWY_ATTR { return std::abs(codes[i] - ratio * older[i]); })};
}

void SumSlopes(std::span<float> slopes, const SlopeTerms& terms) {
  // A copy, which the stores cannot change.
  const SlopeTerms own = terms;
  const auto term = [&](int k, size_t i)
                        HWY_ATTR { return own.weights[k] * (own.later[k][i] - own.earlier[k][i]); };
#pragma omp simd
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = own.base + term(0, i) + term(1, i) + term(2, i);
}

int FindExtremes(std::span<const float> now, const float* before, const float* after, const float* limits,
                 int* places) {
  int found = 0;
  ForEachVector(now.size(), [&](auto d, size_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, &now[i]), size = hn::Abs(value), sign = hn::And(value, hn::SignBit(d));
    const auto is_extreme = hn::And(hn::Gt(size, hn::LoadU(d, limits + i)),
                                    hn::And(hn::Gt(size, hn::Xor(hn::LoadU(d, before + i), sign)),
                                            hn::Ge(size, hn::Xor(hn::LoadU(d, after + i), sign))));
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(d, is_extreme, bytes.data());
    for (unsigned bits = bytes[0] | bytes[1] << 8; bits != 0; bits &= bits - 1)
      places[found++] = static_cast<int>(i) + std::countr_zero(bits);
  });
  return found;
}

}  // namespace swellgrid::finding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::finding {

HWY_EXPORT(SumOf);
HWY_EXPORT(AddMultiple);
HWY_EXPORT(AddSizes);
HWY_EXPORT(ClampAndMeasure);
HWY_EXPORT(Encode);
HWY_EXPORT(ChangeOf);
HWY_EXPORT(SumSlopes);
HWY_EXPORT(FindExtremes);

double SumOf(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(SumOf)(values); }

void AddMultiple(std::span<float> to, float multiple, const float* values) {
  HWY_DYNAMIC_DISPATCH(AddMultiple)(to, multiple, values);
}

void AddSizes(std::span<float> to, const float* values, const float* limits) {
  HWY_DYNAMIC_DISPATCH(AddSizes)(to, values, limits);
}

Range ClampAndMeasure(std::span<float> values, float largest) {
  return HWY_DYNAMIC_DISPATCH(ClampAndMeasure)(values, largest);
}

void Encode(std::span<const float> values, float low, float per_unit, uint16_t* codes) {
  HWY_DYNAMIC_DISPATCH(Encode)(values, low, per_unit, codes);
}

CodeChange ChangeOf(std::span<const uint16_t> codes, const uint16_t* older, float ratio) {
  return HWY_DYNAMIC_DISPATCH(ChangeOf)(codes, older, ratio);
}

void SumSlopes(std::span<float> slopes, const SlopeTerms& terms) {
  HWY_DYNAMIC_DISPATCH(SumSlopes)(slopes, terms);
}

int FindExtremes(std::span<const float> now, const float* before, const float* after, const float* limits,
                 int* places) {
  return HWY_DYNAMIC_DISPATCH(FindExtremes)(now, before, after, limits, places);
}

}  // namespace swellgrid::finding
#endif  // HWY_ONCE
