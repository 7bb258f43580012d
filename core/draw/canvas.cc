#include "core/draw/canvas.h"

#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <opencv2/imgproc/hal/hal.hpp>
#include <vector>

#include "core/formats/image/writing/image_file.h"

namespace swellgrid {

Canvas::Canvas(Size size) : Surface(size), pixels_(4 * size.pixels()) {
  std::fill_n(pixels_.data(), pixels_.size(), 255);
  DrawOn(cairo_image_surface_create_for_data(pixels_.data(), CAIRO_FORMAT_RGB24, size.width, size.height,
                                             4 * size.width));
  // Sixteen samples to a pixel look like the default's thousands, and are quicker.
  cairo_set_antialias(cairo(), CAIRO_ANTIALIAS_FAST);
}

void Canvas::Fill(Box box, Colour colour) {
  const int left = std::clamp(box.x, 0, size().width),
            right = std::clamp(box.x + box.width, left, size().width);
  for (int y = std::max(box.y, 0); y < std::min(box.y + box.height, size().height); ++y) {
    uint32_t* const pixels = row(y);
#pragma omp simd
    for (int x = left; x < right; ++x) pixels[x] = colour;
  }
}

void Canvas::Outline(std::span<const Point> points, Colour colour) {
  constexpr int kFractionBits = 4;
  constexpr float kLeastStepPx = 2;
  std::vector<cv::Point> kept;
  Point last{-1e9F, -1e9F};
  for (const Point point : points) {
    if (std::abs(point.x - last.x) + std::abs(point.y - last.y) < kLeastStepPx) continue;
    last = point;
    kept.emplace_back(cv::Point2f(point.x - 0.5F, point.y - 0.5F) * (1 << kFractionBits));
  }
  if (kept.empty()) return;
  cv::Mat picture(size().height, size().width, CV_8UC4, pixels_.data());
  cv::polylines(picture, kept, true, cv::Scalar(colour & 255, colour >> 8 & 255, colour >> 16 & 255), 1,
                cv::LINE_AA, kFractionBits);
}

void Canvas::ToRgb(Box part, uint8_t* rgb) const {
  const size_t stride = size_t{4} * size().width;
  cv::hal::cvtBGRtoBGR(pixels_.data() + part.y * stride + size_t{4} * part.x, stride, rgb,
                       size_t{3} * part.width, part.width, part.height, CV_8U, 4, 3, /*swapBlue=*/true);
}

absl::StatusOr<std::string> Canvas::Png() const {
  SG_RETURN_IF_ERROR(status());
  return EncodePng({.format = {size()}, .channels = 3},
                   [&](int y, uint8_t* rgb) { ToRgb({0, y, size().width, 1}, rgb); });
}

absl::StatusOr<std::string> Canvas::Jpeg(Box part, int quality) const {
  SG_RETURN_IF_ERROR(status());
  const Buffer rgb(3 * Size{part.height, part.width}.pixels());
  ToRgb(part, rgb.data());
  return EncodeJpeg({.format = {{part.height, part.width}}, .channels = 3}, rgb.data(), quality);
}

}  // namespace swellgrid
