#include "worker/science/electrode/smooth_trace.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/numbers/quantile.h"
#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

// Of the values that are there, `reach` to either side; kEmpty where the value itself is.
Series RunningMedian(const Series& values, int reach) {
  const int count = static_cast<int>(values.size());
  Series medians, window;
  for (int i = -reach; i < count; ++i) {
    if (const int in = i + reach; in < count && std::isfinite(values[in]))
      window.insert(std::ranges::lower_bound(window, values[in]), values[in]);
    if (const int out = i - reach - 1; out >= 0 && std::isfinite(values[out]))
      window.erase(std::ranges::lower_bound(window, values[out]));
    if (i < 0) continue;
    medians.push_back(std::isfinite(values[i])
                          ? (window[(window.size() - 1) / 2] + window[window.size() / 2]) / 2
                          : kEmpty);
  }
  return medians;
}

// The first value and the last are there.
void BridgePauses(Series& values) {
  for (int i = 1, last = 0; i < std::ssize(values); ++i) {
    if (std::isnan(values[i])) continue;
    for (int j = last + 1; j < i; ++j)
      values[j] = std::lerp(values[last], values[i], 1.0 * (j - last) / (i - last));
    last = i;
  }
}

}  // namespace

double QuietDeviation(Series sizes) {
  constexpr double kQuartilePerDeviation = 0.3186;
  return sizes.empty() ? 0 : Quantile<double>(sizes, 0.25) / kQuartilePerDeviation;
}

SmoothTrace::SmoothTrace(double first_sec, double step_sec, const Series& raw) : step_sec(step_sec) {
  const auto is_there = [](double value) { return std::isfinite(value); };
  const auto first = std::ranges::find_if(raw, is_there);
  if (first == raw.end()) return;
  start_sec = first_sec + (first - raw.begin()) * step_sec;
  const Series there(first, std::find_if(raw.rbegin(), raw.rend(), is_there).base());
  smoothed = RunningMedian(there, std::lround(kDcSmoothingSec / 2 / step_sec));
  for (const double value : smoothed) recorded.push_back(is_there(value));
  BridgePauses(smoothed);
  values = smoothed;

  Series changes;
  for (int lag = SamplesIn(kDcSmoothingSec), i = lag; i < size(); ++i) {
    if (recorded[i] && recorded[i - lag]) changes.push_back(std::abs(smoothed[i] - smoothed[i - lag]));
  }
  noise = QuietDeviation(changes) / std::numbers::sqrt2;

  // A wider median passes over an artefact, but also blunts a shift's sharp peak, and an artefact moves its
  // edges. So an artefact must stand well outside all that the median does around it.
  constexpr double kLeastDeviations = 4, kLeastShareOfStep = 1.0 / 3;
  const int reach = SamplesIn(kDcArtefactSec);
  const Series wide = RunningMedian(smoothed, reach);
  for (int i = 1; i + 1 < size(); ++i) {
    const double departure = smoothed[i] - wide[i];
    if (std::abs(departure) <= kLeastDeviations * noise) continue;
    const auto [low, high] = std::minmax_element(wide.begin() + std::max(i - reach, 0),
                                                 wide.begin() + std::min(i + reach + 1, size()));
    const double outside = std::max(smoothed[i] - *high, *low - smoothed[i]);
    if (outside <= std::max(kLeastShareOfStep * (*high - *low), kLeastDeviations * noise)) continue;
    // With its flanks.
    const auto belongs = [&](int j) {
      return j > 0 && j + 1 < size() && std::abs(j - i) < reach &&
             (smoothed[j] - wide[j]) / departure > noise / std::abs(departure);
    };
    for (const int step : {-1, 1}) {
      for (int j = i; belongs(j); j += step) values[j] = kEmpty;
    }
  }
  BridgePauses(values);
}

int SmoothTrace::SamplesIn(double sec) const { return std::max<int>(std::lround(sec / step_sec), 1); }

double SmoothTrace::MedianOver(int from, int to) const {
  from = std::clamp(from, 0, size() - 1);
  return Median({values.begin() + from, values.begin() + std::clamp(to, from, size() - 1) + 1});
}

}  // namespace swellgrid
