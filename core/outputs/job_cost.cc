#include "core/outputs/job_cost.h"

#include "core/base/image.h"

namespace swellgrid {

uint64_t ThreadMemoryBytes(const v1::FrameTable& frames) {
  const FrameFormat format{{frames.height(), frames.width()},
                           PixelTypeNamed(frames.pixel_type()).value_or(PixelType::kFloat64)};
  // A decoder's colour samples and the frame; a plane of floats, two of grey, and the masks of the frames in
  // flight.
  return (uint64_t{2} << 20) + 5 * format.bytes() + 8 * format.size.pixels();
}

uint64_t LeastMemoryBytes(const v1::FrameTable& frames) {
  // Plots and tables; the baseline, a band or a copy of it, and the arrival map.
  return (uint64_t{32} << 20) + uint64_t{12} * frames.height() * frames.width() + ThreadMemoryBytes(frames);
}

}  // namespace swellgrid
