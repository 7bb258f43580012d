// A separable filter for planes of a few thousand cells, on which OpenCV's spends most of its time setting up
// and on rows' ends.

#ifndef SWELLGRID_WORKER_FIND_VECTORS_FILTER_H_
#define SWELLGRID_WORKER_FIND_VECTORS_FILTER_H_

#include <cstddef>
#include <span>

namespace swellgrid::finding {

struct FilterTaps {
  std::span<const float> weights;
  // From a cell to the one that takes the first weight.
  int first = 0;
};

enum class BeyondEdge { kZero, kNearest };

struct FilterInput {
  const float* cells = nullptr;
  int rows = 0;
  int columns = 0;
  // In cells, from one row to the next.
  size_t stride = 0;
  BeyondEdge beyond = BeyondEdge::kZero;
};

// Filters across and then down, into rows without gaps. It rounds as cv::sepFilter2D does, and so fuses
// multiplications with additions where the processor can.
void FilterPlane(const FilterInput& in, FilterTaps across, FilterTaps down, float* out);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_VECTORS_FILTER_H_
