// The loops that pass over every cell of a film, in the widest vectors that the processor has. Their results
// do not depend on that width.

#ifndef SWELLGRID_WORKER_FIND_VECTORS_ROWS_H_
#define SWELLGRID_WORKER_FIND_VECTORS_ROWS_H_

#include <array>
#include <cstdint>
#include <span>

#include "kernels/pixel_math.h"

namespace swellgrid::finding {

// Unless a function says otherwise, each pointer is to as many values as its span has.

double SumOf(std::span<const float> values);
void AddMultiple(std::span<float> to, float multiple, const float* values);
// Adds each value's size, or its limit if that is less.
void AddSizes(std::span<float> to, const float* values, const float* limits);

// Brings the values within `largest` of zero, NaN to the lower end, and returns the range that they then
// have.
Range ClampAndMeasure(std::span<float> values, float largest);
// Each code is `(value - low) × per_unit`, rounded down unless it is within a quarter of the next.
void Encode(std::span<const float> values, float low, float per_unit, uint16_t* codes);

// The sum of the codes, and that of their distances from `ratio` times the older ones.
struct CodeChange {
  float light = 0;
  float changed = 0;
};
CodeChange ChangeOf(std::span<const uint16_t> codes, const uint16_t* older, float ratio);

// `base`, plus each weight times the difference between a later row and an earlier one.
struct SlopeTerms {
  float base = 0;
  std::array<float, 3> weights;
  std::array<const float*, 3> later;
  std::array<const float*, 3> earlier;
};
void SumSlopes(std::span<float> slopes, const SlopeTerms& terms);

// Lists the places at which `now` is further from zero than its limit, has gone further since `before`, and
// goes no further in `after`. It returns their number.
int FindExtremes(std::span<const float> now, const float* before, const float* after, const float* limits,
                 int* places);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_VECTORS_ROWS_H_
