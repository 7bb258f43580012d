#include "client/demo/demo_slice.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/formats/image/writing/image_file.h"

namespace swellgrid {
namespace {

// A random field of about unit variance, with `features` of them across the frame.
cv::Mat1f SmoothField(cv::RNG& random, Size size, int features) {
  cv::Mat1f coarse(std::max(2, features * size.height / size.width), features), field;
  random.fill(coarse, cv::RNG::NORMAL, 0, 1);
  cv::resize(coarse, field, {size.width, size.height}, 0, 0, cv::INTER_CUBIC);
  return field;
}

float Bump(float distance, float width) { return std::exp(-distance * distance / (width * width)); }

}  // namespace

DemoSlice::DemoSlice(Size size, uint32_t seed)
    : random_(seed), tissue_(size), light_(size.height, size.width), noise_(2 * size.height, size.width) {
  const cv::Mat1f lobes = SmoothField(random_, size, 5), patches = SmoothField(random_, size, 14),
                  grain = SmoothField(random_, size, 130), vessels = SmoothField(random_, size, 11);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const float u = (x + 0.5F) / size.width * 2 - 1, v = (y + 0.5F) / size.height * 2 - 1;
      // 0 at the centre, 1 at the surface.
      const float depth = std::hypot(u / 0.94F, v / 0.92F) + 0.012F * lobes(y, x);
      const float warped = depth + 0.02F * lobes(y, x);
      const float layers =
          16 * Bump(warped - 0.88F, 0.05F) - 38 * Bump(warped - 0.66F, 0.045F) * Bump(v + 0.7F, 1.1F) +
          26 * Bump(std::hypot(u / 0.9F - 0.12F, v + 0.12F) - 0.36F, 0.03F) * Bump(v + 0.4F, 0.4F);
      const float inside =
          128 + layers + 5 * patches(y, x) + 3 * grain(y, x) - 12 * Bump(vessels(y, x), 0.045F) * depth;
      const float bath = 30 - 6 * (u * u + v * v);
      light_(y, x) = std::lerp(bath, inside, std::clamp((1 - depth) * 60 + 0.5F, 0.0F, 1.0F));
      if (depth < 1) tissue_.Add(y, x);
    }
  }
  random_.fill(noise_, cv::RNG::NORMAL, 0, 1.8);
}

Point DemoSlice::NewOrigin(int wave) {
  const double x = random_.uniform(0.3, 0.42), y = random_.uniform(0.38, 0.62);
  return {std::floor(static_cast<float>((wave % 2 == 0 ? x : 1 - x) * light_.cols)),
          std::floor(static_cast<float>(y * light_.rows))};
}

absl::Status DemoSlice::WriteFrame(FileSystem& files, const Path& folder, int number,
                                   const cv::Mat1f& change) {
  const int row = random_.uniform(0, light_.rows);
  cv::Mat1b frame;
  cv::Mat(light_ + noise_.rowRange(row, row + light_.rows) + light_.mul(change)).convertTo(frame, CV_8U);
  SG_ASSIGN_OR_RETURN(const auto file, files.Create(folder / fmt::format("frame_{}.tif", number)));
  ImageWriter image(*file, ImageFormat::kTiff, {.format = {tissue_.size()}});
  SG_RETURN_IF_ERROR(image.Append({frame.data, frame.total()}));
  return image.Finish();
}

}  // namespace swellgrid
