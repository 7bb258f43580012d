#include "core/draw/canvas.h"

#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "core/formats/image/writing/image_file.h"

namespace swellgrid {

Canvas::Canvas(Size size) : Surface(size), pixels_(4 * size.pixels()) {
  std::fill_n(pixels_.data(), pixels_.size(), 255);
  DrawOn(cairo_image_surface_create_for_data(pixels_.data(), CAIRO_FORMAT_RGB24, size.width, size.height,
                                             4 * size.width));
}

void Canvas::Fill(Box box, Colour colour) {
  const int left = std::clamp(box.x, 0, size().width),
            right = std::clamp(box.x + box.width, left, size().width);
  for (int y = std::max(box.y, 0); y < std::min(box.y + box.height, size().height); ++y) {
    std::fill(row(y) + left, row(y) + right, colour);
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

absl::StatusOr<Buffer> Canvas::Rgb(Box part) const {
  SG_RETURN_IF_ERROR(status());
  const cv::Mat whole(size().height, size().width, CV_8UC4, pixels_.data());
  Buffer rgb(3 * Size{part.height, part.width}.pixels());
  cv::Mat converted(part.height, part.width, CV_8UC3, rgb.data());
  cv::cvtColor(whole(cv::Rect(part.x, part.y, part.width, part.height)), converted, cv::COLOR_BGRA2RGB);
  return rgb;
}

absl::StatusOr<std::string> Canvas::Png() const {
  SG_ASSIGN_OR_RETURN(const Buffer rgb, Rgb({0, 0, size().width, size().height}));
  return EncodePng({.format = {size()}, .channels = 3}, rgb.data());
}

absl::StatusOr<std::string> Canvas::Jpeg(Box part, int quality) const {
  SG_ASSIGN_OR_RETURN(const Buffer rgb, Rgb(part));
  return EncodeJpeg({.format = {{part.height, part.width}}, .channels = 3}, rgb.data(), quality);
}

}  // namespace swellgrid
