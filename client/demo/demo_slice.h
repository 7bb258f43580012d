// A made-up brain slice in a dark bath, as a camera sees it by transmitted light.

#ifndef SWELLGRID_CLIENT_DEMO_DEMO_SLICE_H_
#define SWELLGRID_CLIENT_DEMO_DEMO_SLICE_H_

#include <cstdint>
#include <opencv2/core.hpp>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"

namespace swellgrid {

// The same seed and calls give the same pixels.
class DemoSlice {
 public:
  DemoSlice(Size size, uint32_t seed);

  // The frame is 8 mm wide, whatever its size.
  static double PxPerMm(Size size) { return size.width / 8.0; }
  const BitMask& tissue() const { return tissue_; }

  // On a pixel's centre. Waves start left and right in turn.
  Point NewOrigin(int wave);
  // Writes `folder`/frame_<number>.tif: the slice with new noise, brighter by the share `change` at each
  // pixel.
  absl::Status WriteFrame(FileSystem& files, const Path& folder, int number, const cv::Mat1f& change);

 private:
  cv::RNG random_;
  BitMask tissue_;
  cv::Mat1f light_;
  // Twice a frame's height; each frame takes its noise from another row on.
  cv::Mat1f noise_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_DEMO_DEMO_SLICE_H_
