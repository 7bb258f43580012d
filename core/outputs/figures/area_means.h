#ifndef SWELLGRID_CORE_OUTPUTS_FIGURES_AREA_MEANS_H_
#define SWELLGRID_CORE_OUTPUTS_FIGURES_AREA_MEANS_H_

#include <span>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/image.h"

namespace swellgrid {

// Reduces frames, so that each new pixel is the mean of the area that it covers. The values are those of
// OpenCV's INTER_AREA, which cannot reduce only a part of a frame. It may be shared between threads.
class AreaMeans {
 public:
  // Neither side of `to` is longer than that of `from`.
  AreaMeans(Size from, Size to) : down_(from.height, to.height), across_(from.width, to.width) {}

  Size size() const { return {static_cast<int>(down_.first.size()), static_cast<int>(across_.first.size())}; }
  // `reduced` has a value for each pixel of size(). Those outside `part` are left as they are.
  void Reduce(FrameView frame, std::span<const PixelRun> part, std::span<float> reduced) const;

 private:
  // Along one side: new pixel i is the sum of `count` old ones from first[i], each times its weight.
  struct Weights {
    Weights(int from, int to);

    int count;
    std::vector<int> first;
    std::vector<float> values;
  };

  Weights down_;
  Weights across_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_FIGURES_AREA_MEANS_H_
