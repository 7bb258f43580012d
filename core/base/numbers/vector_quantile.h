#ifndef SWELLGRID_CORE_BASE_NUMBERS_VECTOR_QUANTILE_H_
#define SWELLGRID_CORE_BASE_NUMBERS_VECTOR_QUANTILE_H_

#include <span>

namespace swellgrid {

// What Quantile gives, but without a branch for each value, which for noise the processor cannot foresee.
double VectorQuantile(std::span<const float> values, double share);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_NUMBERS_VECTOR_QUANTILE_H_
