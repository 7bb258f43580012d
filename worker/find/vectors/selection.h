#ifndef SWELLGRID_WORKER_FIND_VECTORS_SELECTION_H_
#define SWELLGRID_WORKER_FIND_VECTORS_SELECTION_H_

#include <span>

namespace swellgrid::finding {

// What Quantile gives, but without a branch for each value, which for noise the processor cannot foresee.
float QuantileOf(std::span<const float> values, double share);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_VECTORS_SELECTION_H_
