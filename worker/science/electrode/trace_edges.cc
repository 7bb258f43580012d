#include "worker/science/electrode/trace_edges.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/numbers/quantile.h"
#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

// At each sample, the mean after it less the mean before it, without the drift.
Series StepsOf(const SmoothTrace& trace, double drift_per_sample) {
  const int reach = trace.SamplesIn(kEdgeReachSec), count = trace.size();
  Series sums = {0};
  for (int i = 0; i < count; ++i)
    sums.push_back(sums.back() + trace.values[i] - trace.values[0] - drift_per_sample * i);
  Series steps(count);
  for (int i = 1; i < count; ++i) {
    const int from = std::max(i - reach, 0), to = std::min(i + reach, count);
    steps[i] = (sums[to] - sums[i]) / (to - i) - (sums[i] - sums[from]) / (i - from);
  }
  return steps;
}

}  // namespace

double MedianSlope(const SmoothTrace& trace, const std::vector<bool>& quiet, int from, int to) {
  constexpr double kLagSec = 10, kLeastSec = 10;
  const int lag = trace.SamplesIn(kLagSec);
  Series slopes;
  for (int i = std::max(from, 0); i + lag < std::min(to, trace.size()); ++i) {
    if (quiet[i] && quiet[i + lag]) slopes.push_back((trace.values[i + lag] - trace.values[i]) / lag);
  }
  return std::ssize(slopes) < trace.SamplesIn(kLeastSec) ? kEmpty : Median(slopes);
}

TraceEdges FindEdges(const SmoothTrace& trace) {
  // An edge reaches as far as its steps are this share of its steepest, and above the noise.
  constexpr double kLeastShare = 0.1, kLeastDeviations = 1.5, kRounding = 1e-9, kLevelSec = 1.5;
  const double slope = MedianSlope(trace, trace.recorded, 0, trace.size());
  TraceEdges found{.drift_per_sample = std::isnan(slope) ? 0 : slope};
  const Series steps = StepsOf(trace, found.drift_per_sample);
  Series sizes;
  double largest = 0;
  for (int i = 0; i < trace.size(); ++i) {
    if (trace.recorded[i]) sizes.push_back(std::abs(steps[i]));
    largest = std::max(largest, std::abs(trace.values[i]));
  }
  // White noise alone gives the steps this deviation.
  const double deviation =
      std::max({QuietDeviation(sizes), trace.noise * std::sqrt(2 * kDcSmoothingSec / kEdgeReachSec),
                kRounding * largest});

  std::vector<int> steep;
  for (int i = 0; i < trace.size(); ++i) {
    if (std::abs(steps[i]) > kDcLeastEdge * deviation) steep.push_back(i);
  }
  std::ranges::sort(steep, {}, [&](int i) { return std::pair(-std::abs(steps[i]), i); });
  std::vector<bool> taken(trace.size());
  const int reach = trace.SamplesIn(kLevelSec);
  const auto level_at = [&](int i) {
    return trace.MedianOver(i - reach, i + reach) - found.drift_per_sample * i;
  };
  for (const int i : steep) {
    if (taken[i]) continue;
    const double least = std::max(kLeastShare, kLeastDeviations * deviation / std::abs(steps[i]));
    const auto belongs = [&](int j) {
      return j >= 0 && j < trace.size() && !taken[j] && steps[j] / steps[i] > least;
    };
    TraceEdge edge{i, i, i};
    while (belongs(edge.first - 1)) --edge.first;
    while (belongs(edge.last + 1)) ++edge.last;
    std::fill(taken.begin() + edge.first, taken.begin() + edge.last + 1, true);
    // What only falls away from a steeper edge is the rest of that one.
    const auto steeper = [&](int j) { return j >= 0 && j < trace.size() && steps[j] / steps[i] >= 1; };
    if (steeper(edge.first - 1) || steeper(edge.last + 1)) continue;
    edge.before = level_at(edge.first), edge.after = level_at(edge.last);
    if (edge.height() / steps[i] > 0.5) found.edges.push_back(edge);
  }
  std::ranges::sort(found.edges, {}, &TraceEdge::first);
  return found;
}

}  // namespace swellgrid
