// The 8-connected components of a mask, found on its runs.

#ifndef SWELLGRID_WORKER_MEASURE_COMPONENTS_H_
#define SWELLGRID_WORKER_MEASURE_COMPONENTS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/bit_mask.h"

namespace swellgrid {

struct Component {
  int64_t area_px = 0;
  double centroid_x = 0;
  double centroid_y = 0;
  Box bounds;
  // The place in Components::runs of its first run.
  int first_run = 0;
};

struct Components {
  // In raster order, and the place in `items` of each one's component.
  std::vector<PixelRun> runs;
  std::vector<int> of_run;
  // In OpenCV's order: by their first 2×2 block.
  std::vector<Component> items;

  // The component that holds the start of `run`, which must lie in the mask.
  int Holding(PixelRun run) const;
};

Components FindComponents(const BitMask& mask);

struct Overlap {
  int before = 0;
  int now = 0;
  int64_t px = 0;
};

// Every pair of components that share pixels, ordered by `now` and then `before`.
std::vector<Overlap> FindOverlaps(const Components& before, const Components& now);

// Sets of numbers, each named by its lowest.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count);

  int Lowest(int member);
  void Join(int a, int b);

 private:
  std::vector<int> parents_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_COMPONENTS_H_
