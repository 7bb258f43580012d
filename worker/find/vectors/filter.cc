#include "worker/find/vectors/filter.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/find/vectors/filter.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::finding::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// How the terms are summed. Weights that mirror each other take the sum or the difference of their cells.
enum class Form { kInOrder, kEven, kEvenFromInnerPair, kOdd };

Form FormOf(FilterTaps taps, bool across) {
  const std::span<const float> weights = taps.weights;
  if (std::ssize(weights) != 1 - 2 * taps.first || taps.first == 0 || (across && weights.size() > 5))
    return Form::kInOrder;
  if (std::equal(weights.begin(), weights.end(), weights.rbegin()))
    return across ? Form::kEvenFromInnerPair : Form::kEven;
  const auto opposite = [](float a, float b) { return a == -b; };
  return std::equal(weights.begin(), weights.end(), weights.rbegin(), opposite) ? Form::kOdd : Form::kInOrder;
}

// Two vectors at a time, at `a` and `b`, since each sum is one long chain.
template <Form kForm, typename D, typename Weights>
HWY_INLINE void SumAt(D d, const Weights& weights, const float* const* rows, int a, int b, float* out) {
  const int count = static_cast<int>(weights.size()), middle = count / 2;
  auto sum_a = hn::Zero(d), sum_b = hn::Zero(d);
  const auto cells = [&](int tap, int x) HWY_ATTR { return hn::LoadU(d, rows[tap] + x); };
  const auto pair = [&](int tap, int x) HWY_ATTR {
    const auto after = cells(tap, x), before = cells(count - 1 - tap, x);
    return kForm == Form::kOdd ? hn::Sub(after, before) : hn::Add(after, before);
  };
  const auto add = [&](int tap, const auto& term) HWY_ATTR {
    const auto weight = hn::Set(d, weights[tap]);
    sum_a = hn::MulAdd(term(tap, a), weight, sum_a);
    sum_b = hn::MulAdd(term(tap, b), weight, sum_b);
  };
  constexpr int kPairsFirst = kForm == Form::kEvenFromInnerPair ? 1 : 0;
  if constexpr (kPairsFirst == 1) add(middle + 1, pair);
  if constexpr (kForm == Form::kEven || kPairsFirst == 1) add(middle, cells);
#pragma GCC unroll 4
  for (int tap = kForm == Form::kInOrder ? 0 : middle + 1 + kPairsFirst; tap < count; ++tap)
    kForm == Form::kInOrder ? add(tap, cells) : add(tap, pair);
  hn::StoreU(sum_a, d, out + a);
  hn::StoreU(sum_b, d, out + b);
}

// The last vectors overlap the ones before, and a short row takes narrower ones.
template <Form kForm, size_t kMostLanes = 16, typename Weights>
HWY_INLINE void SumAlong(const Weights& weights, const float* const* rows, int columns, float* out) {
  const hn::CappedTag<float, kMostLanes> d;
  const int lanes = static_cast<int>(hn::Lanes(d)), last = columns - lanes;
  if constexpr (kMostLanes > 1) {
    if (last < 0) return SumAlong<kForm, kMostLanes / 4>(weights, rows, columns, out);
  }
  for (int x = 0; x < columns; x += 2 * lanes)
    SumAt<kForm>(d, weights, rows, std::min(x, last), std::min(x + lanes, last), out);
  // OpenCV sums an odd cell at the end from its middle.
  if (kForm == Form::kEvenFromInnerPair && columns % 2 == 1)
    SumAt<Form::kEven>(hn::CappedTag<float, 1>(), weights, rows, columns - 1, columns - 1, out);
}

// With kTaps known, the weights and the rows stay in registers.
template <Form kForm, size_t kTaps = 0>
void SumRows(std::span<const float> weights, const float* const* rows, int columns, float* out) {
  if constexpr (kTaps == 0) {
    SumAlong<kForm>(weights, rows, columns, out);
  } else {
    std::array<float, kTaps> own_weights;
    std::array<const float*, kTaps> own_rows;
#pragma GCC unroll 5
    for (size_t i = 0; i < kTaps; ++i) own_weights[i] = weights[i], own_rows[i] = rows[i];
    SumAlong<kForm>(own_weights, own_rows.data(), columns, out);
  }
}

// Every step of a film is shifted with four taps, and blurred with five.
auto SumRowsFor(FilterTaps taps, bool across) {
  using enum Form;
  const size_t count = taps.weights.size();
  switch (FormOf(taps, across)) {
    case kInOrder:
      return count == 4 ? &SumRows<kInOrder, 4> : &SumRows<kInOrder>;
    case kEven:
      return count == 5 ? &SumRows<kEven, 5> : &SumRows<kEven>;
    case kEvenFromInnerPair:
      return count == 5 ? &SumRows<kEvenFromInnerPair, 5> : &SumRows<kEvenFromInnerPair>;
    default:
      return &SumRows<kOdd>;
  }
}

// `count` cells of a row, from the one at `first`, which may lie beyond either end.
void CopyWithMargins(const FilterInput& in, int y, int first, int count, float* line) {
  const float* row = in.cells + y * in.stride;
  const bool zeros = in.beyond == BeyondEdge::kZero;
  const int begin = std::clamp(-first, 0, count), end = std::clamp(in.columns - first, begin, count);
  std::fill(line, line + begin, zeros ? 0 : row[0]);
  if (begin < end) std::copy_n(row + (first + begin), end - begin, line + begin);
  std::fill(line + end, line + count, zeros ? 0 : row[in.columns - 1]);
}

}  // namespace

void FilterPlane(const FilterInput& in, FilterTaps across, FilterTaps down, float* out) {
  thread_local Buffer scratch;
  thread_local std::vector<const float*> pointers;
  const int taps_across = static_cast<int>(across.weights.size()),
            taps_down = static_cast<int>(down.weights.size());
  const int line_size = in.columns + taps_across - 1;
  const size_t stride = hwy::RoundUpTo(line_size, 16);
  // Two lines, a row of zeros, and the rows once they are filtered across.
  scratch.Reserve(sizeof(float) * stride * (in.rows + 3));
  float *lines = scratch.data<float>(), *zeros = lines + 2 * stride, *between = zeros + stride;
  pointers.resize(std::max(2 * taps_across, in.rows + taps_down - 1));
  const float** rows = pointers.data();

  for (int i = 0; i < 2 * taps_across; ++i) rows[i] = lines + i / taps_across * stride + i % taps_across;
  const auto sum_across = SumRowsFor(across, true);
  // A line is copied a step ahead, since loads that straddle a fresh store must wait for it.
  for (int y = -1; y < in.rows; ++y) {
    if (y + 1 < in.rows) CopyWithMargins(in, y + 1, across.first, line_size, lines + (y + 1) % 2 * stride);
    if (y >= 0) sum_across(across.weights, rows + y % 2 * taps_across, in.columns, between + y * stride);
  }

  std::fill_n(zeros, in.columns, 0.0F);
  for (int i = 0; i < in.rows + taps_down - 1; ++i) {
    const int y = i + down.first, nearest = std::clamp(y, 0, in.rows - 1);
    rows[i] = y != nearest && in.beyond == BeyondEdge::kZero ? zeros : between + nearest * stride;
  }
  const auto sum_down = SumRowsFor(down, false);
  for (int y = 0; y < in.rows; ++y, out += in.columns) sum_down(down.weights, rows + y, in.columns, out);
}

}  // namespace swellgrid::finding::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::finding {

HWY_EXPORT(FilterPlane);

void FilterPlane(const FilterInput& in, FilterTaps across, FilterTaps down, float* out) {
  HWY_DYNAMIC_DISPATCH(FilterPlane)(in, across, down, out);
}

}  // namespace swellgrid::finding
#endif  // HWY_ONCE
