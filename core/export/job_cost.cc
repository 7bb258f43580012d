#include "core/export/job_cost.h"

#include "core/base/image.h"

namespace swellgrid {

uint64_t LeastMemoryBytes(const v1::FrameTable& frames) {
  const FrameFormat format{{frames.height(), frames.width()},
                           PixelTypeNamed(frames.pixel_type()).value_or(PixelType::kFloat64)};
  // A decoder's colour samples and the frame; the baseline, a band of it, and the masks and pictures of one frame.
  return (uint64_t{32} << 20) + 5 * format.bytes() + 16 * format.size.pixels();
}

}  // namespace swellgrid
