// Two-sided t tests of the difference b − a, and the correction for making several.

#ifndef SWELLGRID_CORE_COHORT_STATISTICS_T_TESTS_H_
#define SWELLGRID_CORE_COHORT_STATISTICS_T_TESTS_H_

#include "core/results/measurements.h"

namespace swellgrid {

inline constexpr double kConfidenceLevel = 0.95;

// All kEmpty with under two values a side, or if they do not vary.
struct TTest {
  double t = kEmpty;
  double degrees_of_freedom = kEmpty;
  double p = kEmpty;
  // The confidence interval of the difference.
  double low = kEmpty;
  double high = kEmpty;
};

TTest WelchTest(const Series& a, const Series& b);
// `a[i]` and `b[i]` are of the same animal.
TTest PairedTest(const Series& a, const Series& b);

// By Holm's step-down method. An empty value stays so, and does not count as a test.
Series HolmCorrected(const Series& p);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_STATISTICS_T_TESTS_H_
