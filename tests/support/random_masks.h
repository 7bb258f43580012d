#ifndef SWELLGRID_TESTS_SUPPORT_RANDOM_MASKS_H_
#define SWELLGRID_TESTS_SUPPORT_RANDOM_MASKS_H_

#include <memory>
#include <opencv2/imgproc.hpp>

#include "core/base/bit_mask.h"

namespace swellgrid {

// Blobs with holes and specks, as 0 and 255. `grain` is about the size of its features in pixels.
inline cv::Mat RandomMask(Size size, double grain, cv::RNG& random) {
  cv::Mat field(size.height, size.width, CV_32F);
  random.fill(field, cv::RNG::NORMAL, 0, 1);
  cv::GaussianBlur(field, field, {}, grain);
  return field > random.uniform(-0.1, 0.2) / grain;
}

inline std::shared_ptr<BitMask> BitsOf(const cv::Mat& bytes) {
  auto mask = std::make_shared<BitMask>(Size{bytes.rows, bytes.cols});
  for (int y = 0; y < bytes.rows; ++y) {
    for (int x = 0; x < bytes.cols; ++x) {
      if (bytes.at<uint8_t>(y, x) != 0) mask->Add(y, x);
    }
  }
  return mask;
}

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_RANDOM_MASKS_H_
