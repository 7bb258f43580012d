#include "core/cohort/statistics/t_tests.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/cohort/statistics/t_distribution.h"
#include "core/results/metrics.h"

namespace swellgrid {
namespace {

// The square of the standard error.
double VarianceOfMean(const Series& values) {
  const double mean = MeanOf(values), count = values.size();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / (count - 1) / count;
}

TTest TestOf(const Series& a, const Series& b, double variance, double degrees_of_freedom) {
  const double difference = MeanOf(b) - MeanOf(a), error = std::sqrt(variance);
  // Means of equal values differ by their rounding, which must not pass for a spread.
  if (!(error > 1e-12 * std::max(std::abs(MeanOf(a)), std::abs(MeanOf(b))))) return {};
  const double t = difference / error, reach = CriticalT(1 - kConfidenceLevel, degrees_of_freedom) * error;
  return {t, degrees_of_freedom, TwoSidedP(t, degrees_of_freedom), difference - reach, difference + reach};
}

}  // namespace

TTest WelchTest(const Series& a, const Series& b) {
  if (a.size() < 2 || b.size() < 2) return {};
  const double of_a = VarianceOfMean(a), of_b = VarianceOfMean(b), sum = of_a + of_b;
  return TestOf(a, b, sum, sum * sum / (of_a * of_a / (a.size() - 1) + of_b * of_b / (b.size() - 1)));
}

TTest PairedTest(const Series& a, const Series& b) {
  if (a.size() < 2) return {};
  Series differences(a.size());
  for (size_t i = 0; i < a.size(); ++i) differences[i] = b[i] - a[i];
  return TestOf(a, b, VarianceOfMean(differences), a.size() - 1);
}

Series HolmCorrected(const Series& p) {
  std::vector<size_t> order;
  for (size_t i = 0; i < p.size(); ++i) {
    if (!std::isnan(p[i])) order.push_back(i);
  }
  std::sort(order.begin(), order.end(), [&p](size_t i, size_t j) { return p[i] < p[j]; });
  Series corrected = p;
  double highest = 0;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, p[order[rank]] * (order.size() - rank));
    corrected[order[rank]] = std::min(highest, 1.0);
  }
  return corrected;
}

}  // namespace swellgrid
