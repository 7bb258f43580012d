#include "core/base/numbers/vector_quantile.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/buffer.h"
#include "core/base/numbers/quantile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/numbers/vector_quantile.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The value of this rank, and the next one if there is any, by quickselect.
std::array<float, 2> ValuesAtRank(std::span<const float> all, size_t rank) {
  const hn::ScalableTag<float> d;
  const size_t lanes = hn::Lanes(d), room = hwy::RoundUpTo(all.size() + lanes, lanes);
  thread_local Buffer scratch;
  scratch.Reserve(3 * room * sizeof(float));
  float *values = scratch.data<float>(), *lower = values + room, *higher = lower + room;
  std::copy_n(all.data(), all.size(), values);
  // The least of the values that were dropped for being too high.
  float above = INFINITY;
  for (size_t count = all.size();;) {
    const float a = values[count / 4], b = values[count / 2], c = values[count * 3 / 4];
    const float pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    const auto pivots = hn::Set(d, pivot);
    hn::StoreU(pivots, d, values + count);
    size_t lows = 0, highs = 0;
    for (size_t i = 0; i < count; i += lanes) {
      const auto some = hn::Load(d, values + i);
      const auto is_low = hn::Lt(some, pivots), is_high = hn::Gt(some, pivots);
      // CompressStore is many times slower on some processors.
      hn::StoreU(hn::Compress(some, is_low), d, lower + lows);
      hn::StoreU(hn::Compress(some, is_high), d, higher + highs);
      lows += hn::CountTrue(d, is_low);
      highs += hn::CountTrue(d, is_high);
    }
    const size_t first_high = count - highs;
    if (rank < lows) {
      std::swap(values, lower);
      count = lows;
      above = pivot;
    } else if (rank >= first_high) {
      std::swap(values, higher);
      count = highs;
      rank -= first_high;
    } else {
      if (rank + 1 < first_high) return {pivot, pivot};
      return {pivot, highs == 0 ? above : *std::min_element(higher, higher + highs)};
    }
  }
}

}  // namespace swellgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid {

HWY_EXPORT(ValuesAtRank);

double VectorQuantile(std::span<const float> values, double share) {
  if (values.empty()) return 0;
  const double place = share * static_cast<double>(values.size() - 1), below = std::floor(place);
  std::array<float, 2> around = HWY_DYNAMIC_DISPATCH(ValuesAtRank)(values, static_cast<size_t>(below));
  return Quantile<float>(around, place - below);
}

}  // namespace swellgrid
#endif  // HWY_ONCE
