#include "core/cohort/statistics/t_distribution.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace swellgrid {
namespace {

namespace policies = boost::math::policies;

// An argument out of range gives NaN, not an exception.
using StudentsT = boost::math::students_t_distribution<
    double,
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>, policies::promote_double<false>>>;

}  // namespace

double TwoSidedP(double t, double degrees_of_freedom) {
  return 2 * cdf(StudentsT(degrees_of_freedom), -std::abs(t));
}

double CriticalT(double p, double degrees_of_freedom) {
  return -quantile(StudentsT(degrees_of_freedom), p / 2);
}

}  // namespace swellgrid
