#include "worker/science/signal/aligned_light.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "core/base/numbers/quantile.h"

namespace swellgrid {
namespace {

// By time: whether the film goes on to the next without a pause that could hide a change.
std::vector<uint8_t> WithoutPause(const Series& time_sec) {
  constexpr double kLeastPauseSec = 5, kTimesUsual = 3.5;
  constexpr int kAround = 4;
  Series gaps(time_sec.size());
  std::adjacent_difference(time_sec.begin(), time_sec.end(), gaps.begin());
  const int count = static_cast<int>(gaps.size());
  std::vector<uint8_t> goes_on;
  for (int i = 1; i < count; ++i) {
    goes_on.push_back(gaps[i] <= kLeastPauseSec ||
                      gaps[i] <= kTimesUsual * Median({gaps.begin() + std::max(i - kAround, 1),
                                                       gaps.begin() + std::min(i + kAround + 1, count)}));
  }
  return goes_on;
}

// Fine around the front, and coarser where only a slow recovery is left.
Series LagsUpTo(double last_sec, double interval_sec) {
  constexpr double kFineSec = 60, kLongestSec = 900;
  const double scale = std::max(std::floor(interval_sec / 4), 1.0), fine = interval_sec < 0.75 ? 0.25 : 0.5;
  Series lags = {-kFineSec * scale};
  while (lags.back() < std::clamp(last_sec, 1.0, kLongestSec * scale))
    lags.push_back(lags.back() + scale * (lags.back() < kFineSec * scale ? fine : 1));
  return lags;
}

}  // namespace

int MeanCourse::IndexAt(double sec) const {
  return std::min<int>(std::ranges::lower_bound(lag_sec, sec) - lag_sec.begin(), size() - 1);
}

double MeanCourse::MeanOver(int from, int to) const {
  return std::accumulate(values.begin() + from, values.begin() + to + 1, 0.0) / (to - from + 1);
}

AlignedLight::AlignedLight(const PlaceLights& lights) {
  const Series& time_sec = lights.time_sec;
  const int count = static_cast<int>(time_sec.size());
  Series intervals;
  for (const double sec : lights.arrival_sec) {
    const int next =
        std::clamp<int>(std::ranges::lower_bound(time_sec, sec) - time_sec.begin(), 1, count - 1);
    intervals.push_back(time_sec[next] - time_sec[next - 1]);
  }
  interval_sec_ = Median(intervals);
  lag_sec_ = LagsUpTo(time_sec.back() - std::ranges::min(lights.arrival_sec), interval_sec_);
  const std::vector<uint8_t> goes_on = WithoutPause(time_sec);
  const int lag_count = static_cast<int>(lag_sec_.size());
  const double *times = time_sec.data(), *lags = lag_sec_.data();
  for (size_t place = 0; place < lights.light.size(); ++place) {
    float* row = rows_.emplace_back(lag_sec_.size(), std::numeric_limits<float>::quiet_NaN()).data();
    const float* light = lights.light[place].data();
    const double arrival = lights.arrival_sec[place];
    int lag = 0;
    while (lag < lag_count && arrival + lags[lag] < times[0]) ++lag;
    for (int i = 0; i + 1 < count && lag < lag_count; ++i) {
      const double from = times[i], to = times[i + 1], start = light[i];
      const double rise = goes_on[i] != 0 ? light[i + 1] - light[i] : kEmpty;
      for (; lag < lag_count && arrival + lags[lag] <= to; ++lag)
        row[lag] = start + rise * (arrival + lags[lag] - from) / (to - from);
    }
  }
}

MeanCourse AlignedLight::Mean(const Series& levels) const {
  const int count = static_cast<int>(lag_sec_.size());
  // From each lag's predecessor to it.
  Series changes(count);
  std::vector<int> shown(count);
  int64_t used = 0;
  for (int place = 0; place < places(); ++place) {
    if (std::isnan(levels[place])) continue;
    ++used;
    const float* row = rows_[place].data();
    const double weight = 1 / levels[place];
    double* sums = changes.data();
    int* counts = shown.data();
#pragma omp simd
    for (int lag = 1; lag < count; ++lag) {
      const float change = row[lag] - row[lag - 1];
      // All ones unless it is NaN. With a branch in its place, the loop would not be vectorized.
      const int32_t is_shown = -static_cast<int32_t>(!std::isnan(change));
      sums[lag] += std::bit_cast<float>(std::bit_cast<int32_t>(change) & is_shown) * weight;
      counts[lag] -= is_shown;
    }
  }
  const auto enough = [&](int lag) { return lag < count && shown[lag] > 0 && 4 * shown[lag] >= used; };
  MeanCourse course{.first = static_cast<int>(std::ranges::lower_bound(lag_sec_, 0) - lag_sec_.begin())};
  while (enough(course.first)) --course.first;
  double value = 0;
  for (int lag = course.first; lag == course.first || enough(lag); ++lag) {
    if (lag > course.first) value += changes[lag] / shown[lag];
    course.lag_sec.push_back(lag_sec_[lag]);
    course.values.push_back(value);
    course.places.push_back(shown[lag == course.first ? std::min(lag + 1, count - 1) : lag]);
  }
  return course;
}

}  // namespace swellgrid
