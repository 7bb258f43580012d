#ifndef SWELLGRID_CORE_BASE_NUMBERS_QUANTILE_H_
#define SWELLGRID_CORE_BASE_NUMBERS_QUANTILE_H_

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace swellgrid {

// The value at `fraction` of the way through `values` in sorted order, interpolated linearly, as NumPy has
// it. It reorders them. They hold no NaN. It is zero if there are none.
template <typename T>
double Quantile(std::span<T> values, double fraction) {
  if (values.empty()) return 0;
  const double place = fraction * static_cast<double>(values.size() - 1), below = std::floor(place);
  const auto lower = values.begin() + static_cast<ptrdiff_t>(below);
  std::nth_element(values.begin(), lower, values.end());
  if (place == below) return *lower;
  return std::lerp(double{*lower}, double{*std::min_element(lower + 1, values.end())}, place - below);
}

inline double Median(std::vector<double> values) { return Quantile<double>(values, 0.5); }

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_NUMBERS_QUANTILE_H_
