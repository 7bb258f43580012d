// How both back ends take the per-pixel median of the baseline frames.

#ifndef SWELLGRID_KERNELS_BASELINE_PLAN_H_
#define SWELLGRID_KERNELS_BASELINE_PLAN_H_

#include <cstdint>
#include <vector>

#include "kernels/pixel_math.h"

namespace swellgrid {

// Puts the lesser of two values at `low` and the greater at `high`.
struct Comparator {
  int32_t low = 0;
  int32_t high = 0;
};

// A fixed sequence of comparisons, the same for every pixel, after which places (count - 1) / 2 and count / 2
// hold what they would if all were sorted.
std::vector<Comparator> MedianNetwork(int count);

// The fewest bands of about equal height that need at most `bytes` each, at `bytes_per_row`. A band has at
// least a row.
std::vector<Rows> SplitIntoBands(int height, uint64_t bytes_per_row, uint64_t bytes);

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_BASELINE_PLAN_H_
