// Student's t distribution. Its source file is the only one that includes Boost.Math, which compiles slowly.

#ifndef SWELLGRID_CORE_COHORT_STATISTICS_T_DISTRIBUTION_H_
#define SWELLGRID_CORE_COHORT_STATISTICS_T_DISTRIBUTION_H_

namespace swellgrid {

// The chance of a value at least as far from 0 as `t`. The degrees of freedom need not be whole.
double TwoSidedP(double t, double degrees_of_freedom);
// The t at which TwoSidedP is `p`.
double CriticalT(double p, double degrees_of_freedom);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_STATISTICS_T_DISTRIBUTION_H_
