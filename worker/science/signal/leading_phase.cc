#include "worker/science/signal/leading_phase.h"

#include <algorithm>
#include <cmath>

#include "core/base/numbers/quantile.h"
#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

// At each lag, the course's change from `reach_sec` before it to as long after, as far as the course goes.
Series ChangesAcross(const MeanCourse& course, double reach_sec) {
  Series changes;
  for (int i = 0; i < course.size(); ++i) {
    const int from = std::min(course.IndexAt(course.lag_sec[i] - reach_sec), std::max(i - 1, 0));
    const int to = course.IndexAt(course.lag_sec[i] + reach_sec);
    changes.push_back((course.values[to] - course.values[from]) * 2 * reach_sec /
                      (course.lag_sec[to] - course.lag_sec[from]));
  }
  return changes;
}

// The places' own noise misses what they share, such as a lamp's flicker. That shows as roughness.
double RoughnessOf(const MeanCourse& course, double interval_sec) {
  constexpr double kDeviationsPerMedian = 0.605;
  Series bends;
  for (int i = 0; i < course.size() && course.lag_sec[i] < 60 * std::max(interval_sec, 1.0); ++i) {
    const int step = course.IndexAt(course.lag_sec[i] + interval_sec) - i;
    if (i + 2 * step >= course.size()) break;
    bends.push_back(std::abs(course.values[i] - 2 * course.values[i + step] + course.values[i + 2 * step]));
  }
  return bends.empty() ? 0 : kDeviationsPerMedian * Median(bends);
}

// The steepest change near the arrival. A later phase, or the end of an earlier wave, counts the less the
// further it is; masks more often lag the light than lead it.
int MarkedChange(const MeanCourse& course, const Series& changes, double interval_sec) {
  constexpr double kBeforeSec = 6, kAfterSec = 4;
  const double scale = std::max(interval_sec / 2, 1.0);
  int marked = 0;
  double best = -1;
  for (int i = 0; i < course.size(); ++i) {
    const double lag = course.lag_sec[i] / scale;
    const double score = std::abs(changes[i]) * std::exp(lag < 0 ? lag / kBeforeSec : -lag / kAfterSec);
    if (score > best) best = score, marked = i;
  }
  for (const int step : {-1, 1}) {
    while (marked + step >= 0 && marked + step < course.size() &&
           changes[marked + step] / changes[marked] > 1)
      marked += step;
  }
  return marked;
}

// Where the slope has fallen to a tenth of that at `steepest`, or levels off not far above that, as it does
// on a drift. It is -1 if the course ends first.
int EndOfSlope(const Series& changes, int steepest, int step) {
  constexpr double kFlat = 0.1, kNearlyFlat = 0.3;
  for (int i = steepest + step; i >= 0 && i < std::ssize(changes); i += step) {
    const double share = changes[i] / changes[steepest];
    if (share < kFlat || (share < kNearlyFlat && share >= changes[i - step] / changes[steepest])) return i;
  }
  return -1;
}

// From the lags `first` to `foot`. Both halves of them must show the trend clearly, and the second no more
// than the first: what gathers pace is the front's own foot.
void AddTrend(const MeanCourse& course, int first, int foot, double noise, LeadingPhase& phase) {
  constexpr double kLeastSec = 16, kLeastDeviations = 5, kLeastRatio = 0.7, kMostRatio = 2.5;
  const double half_sec = (course.lag_sec[foot] - course.lag_sec[first]) / 2;
  const int half = (foot - first) / 2, apart = half / 2;
  if (2 * half_sec < kLeastSec || apart == 0) return;
  const auto slope_from = [&](int from) {
    Series slopes;
    for (int i = from; i + apart <= from + half; ++i)
      slopes.push_back((course.values[i + apart] - course.values[i]) /
                       (course.lag_sec[i + apart] - course.lag_sec[i]));
    return Median(slopes);
  };
  const double early = slope_from(first), late = slope_from(first + half), ratio = early / late;
  if (std::abs(late) * half_sec < kLeastDeviations * noise || !(ratio > kLeastRatio && ratio < kMostRatio))
    return;
  phase.trend_decay_per_sec = std::log(std::max(ratio, 1.0)) / half_sec;
  phase.trend_per_sec = ratio > 1 ? late / std::sqrt(ratio) : (early + late) / 2;
}

}  // namespace

double LeadingPhase::TrendAt(double lag_sec) const {
  const double sec = std::max(lag_sec - foot_sec, 0.0);
  return trend_per_sec *
         (trend_decay_per_sec > 0 ? -std::expm1(-sec * trend_decay_per_sec) / trend_decay_per_sec : sec);
}

absl::StatusOr<LeadingPhase> FindLeadingPhase(const MeanCourse& course, double noise, double interval_sec) {
  constexpr double kClear = 40, kLeast = 8, kFinestSec = 0.5, kCoarsestSec = 4, kRounding = 1e-6;
  if (course.size() < 3) return BadInput("the film shows too little of the time around the front");
  noise = std::max({noise, RoughnessOf(course, interval_sec), kRounding});
  const double finest_sec = std::max(kFinestSec, interval_sec / 2);
  double reach_sec = finest_sec;
  Series changes;
  int steepest = 0;
  for (;; reach_sec *= 2) {
    changes = ChangesAcross(course, reach_sec);
    steepest = MarkedChange(course, changes, interval_sec);
    if (std::abs(changes[steepest]) >= kClear * noise || reach_sec >= kCoarsestSec) break;
  }
  if (!(std::abs(changes[steepest]) >= kLeast * noise))
    return BadInput("the light does not change by more than its noise where the masks arrive");
  const int foot = EndOfSlope(changes, steepest, -1), shoulder = EndOfSlope(changes, steepest, 1);
  if (foot < 0) return BadInput("the film does not show a steady level before the front");
  if (shoulder < 0) return BadInput("the light is still changing where the film ends");

  const Series& lag_sec = course.lag_sec;
  const double span_sec =
      std::max({kSignalBaselineSec, 2 * interval_sec, (lag_sec[shoulder] - lag_sec[foot]) / 2});
  // The level must not take in the end of an earlier wave.
  constexpr double kSteady = 0.3, kDriftSec = 15, kTrendSec = 40;
  const auto steady_back_to = [&](double sec) {
    int i = foot;
    while (i > 0 && lag_sec[i - 1] >= sec && std::abs(changes[i - 1] / changes[steepest]) < kSteady) --i;
    return i;
  };
  LeadingPhase phase{
      .sign = changes[steepest] > 0 ? 1 : -1,
      .rest_sec = lag_sec[steady_back_to(lag_sec[foot] - span_sec)],
      .foot_sec = lag_sec[foot],
      .steepest_sec = lag_sec[steepest],
      .shoulder_sec = lag_sec[shoulder],
      .smoothing_sec = (reach_sec - finest_sec) / 2,
      .drift_per_sec = Median({changes.begin() + steady_back_to(lag_sec[foot] - span_sec - kDriftSec),
                               changes.begin() + foot + 1}) /
                       (2 * reach_sec)};
  AddTrend(course, steady_back_to(lag_sec[foot] - kTrendSec), foot, noise, phase);
  return phase;
}

}  // namespace swellgrid
