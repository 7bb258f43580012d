#include "worker/measure/outline.h"

#include <array>
#include <cmath>

namespace swellgrid {
namespace {

// The neighbours, anticlockwise from the right one.
constexpr std::array<int, 8> kDx = {1, 1, 0, -1, -1, -1, 0, 1}, kDy = {0, -1, -1, -1, 0, 1, 1, 1};

constexpr size_t kLeastPoints = 3;

}  // namespace

void TraceContour(const BitMask& mask, PixelRun first, std::vector<Point>& points) {
  const Size size = mask.size();
  int x = first.begin, y = first.y;
  const auto inside = [&](int direction) {
    const int to_x = x + kDx[direction], to_y = y + kDy[direction];
    return to_x >= 0 && to_x < size.width && to_y >= 0 && to_y < size.height && mask.Holds(to_y, to_x);
  };
  points.push_back({static_cast<float>(x), static_cast<float>(y)});
  // Suzuki and Abe's border following. The walk ends when it comes back to the start from `last`.
  int last = 3;
  while (last != 4 && !inside(last)) last = (last + 7) % 8;
  if (last == 4) return;
  for (int back = last;;) {
    int forward = (back + 1) & 7;
    while (!inside(forward)) forward = (forward + 1) & 7;
    x += kDx[forward];
    y += kDy[forward];
    back = forward ^ 4;
    if (back == last && x == first.begin && y == first.y) return;
    points.push_back({static_cast<float>(x), static_cast<float>(y)});
  }
}

double PolygonArea(std::span<const Point> points) {
  double twice = 0;
  Point before = points.back();
  for (const Point point : points) {
    twice += static_cast<double>(before.x) * point.y - static_cast<double>(before.y) * point.x;
    before = point;
  }
  return std::abs(twice) / 2;
}

std::shared_ptr<const Outline> Outline::Of(std::span<const Point> contour) {
  return contour.size() < kLeastPoints ? nullptr : std::make_shared<Outline>(contour);
}

ShortContour::ShortContour(std::span<const Point> contour) : x_(contour[0].x), y_(contour[0].y) {
  for (size_t i = contour.size() - 1; i > 0; --i) {
    int direction = 0;
    while (contour[i - 1].x + kDx[direction] != contour[i].x ||
           contour[i - 1].y + kDy[direction] != contour[i].y)
      ++direction;
    steps_ = steps_ << 3 | direction;
  }
}

std::optional<Outline> ShortContour::ToOutline() const {
  std::array<Point, kMostSpeckPoints> points = {Point(x_, y_)};
  size_t count = 1;
  for (uint32_t steps = steps_; steps > 1; steps >>= 3, ++count)
    points[count] = {points[count - 1].x + kDx[steps & 7], points[count - 1].y + kDy[steps & 7]};
  if (count < kLeastPoints) return std::nullopt;
  return Outline(std::span(points).first(count));
}

Outline::Outline(std::span<const Point> contour) : count_(static_cast<int>(contour.size())) {
  if (count_ <= 2 * kHighestHarmonic) {
    points_.assign(contour.begin(), contour.end());
    return;
  }
  harmonics_ = HarmonicsOf(contour);
}

std::vector<Point> Outline::Points() const {
  if (harmonics_.empty()) return {points_.begin(), points_.end()};
  return SumOfHarmonics(harmonics_, count_);
}

}  // namespace swellgrid
