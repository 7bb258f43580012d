#include "worker/measure/fronts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/outline_math.h"

namespace swellgrid {
namespace {

// Zero inside the polygon.
double DistanceOutside(Point point, const std::vector<Point>& polygon) {
  float least = std::numeric_limits<float>::max();
  bool inside = false;
  Point from = polygon.back();
  for (const Point to : polygon) {
    const float dx = to.x - from.x, dy = to.y - from.y, x = point.x - from.x, y = point.y - from.y;
    const float along = std::clamp((x * dx + y * dy) / std::max(dx * dx + dy * dy, 1.0F), 0.0F, 1.0F);
    least = std::min(least, (x - along * dx) * (x - along * dx) + (y - along * dy) * (y - along * dy));
    if ((from.y > point.y) != (to.y > point.y) && x < y * dx / dy) inside = !inside;
    from = to;
  }
  return inside ? 0 : std::sqrt(least);
}

bool AnyCornerNear(const Front& front, const Front& other, double px) {
  return std::ranges::any_of(front.corners,
                             [&](Point corner) { return DistanceOutside(corner, other.corners) <= px; });
}

// For each point, a distance that DistanceOutside is not under: that from the polygon's box, less rounding.
std::vector<double> LeastDistances(const std::vector<Point>& points, const std::vector<Point>& polygon) {
  constexpr double kRoundingPx = 0.1;
  Extent box;
  for (const Point corner : polygon) box.Add(corner);
  std::vector<double> distances;
  distances.reserve(points.size());
  for (const Point point : points) {
    const float squared_px = box.SquaredGapTo({point.x, point.y, point.x, point.y});
    distances.push_back(std::max(std::sqrt(squared_px) - kRoundingPx, 0.0));
  }
  return distances;
}

// The one that `now` lies nearest to on average, unless the others explain much of its distance from that
// one.
const Front* NearestUnlessMerged(const Front& now, const Fronts& earlier) {
  constexpr double kMostRatio = 1.5, kRoundingPx = 0.5;
  const Front* nearest = nullptr;
  double least_sum = HUGE_VAL;
  std::vector<double> to_any(now.corners.size(), HUGE_VAL);
  for (const Front& front : earlier) {
    const std::vector<double> least = LeastDistances(now.corners, front.corners);
    const bool may_be_nearest = std::accumulate(least.begin(), least.end(), 0.0) < least_sum;
    double sum = 0;
    for (size_t i = 0; i < to_any.size(); ++i) {
      if (!may_be_nearest && least[i] >= to_any[i]) continue;
      const double px = DistanceOutside(now.corners[i], front.corners);
      sum += px;
      to_any[i] = std::min(to_any[i], px);
    }
    if (may_be_nearest && sum < least_sum) least_sum = sum, nearest = &front;
  }
  const double sum_to_any = std::accumulate(to_any.begin(), to_any.end(), 0.0);
  return least_sum > kMostRatio * sum_to_any + kRoundingPx * to_any.size() ? nullptr : nearest;
}

}  // namespace

Front::Front(OutlineRef outline, std::span<const Point> contour) : outline(std::move(outline)) {
  constexpr size_t kMostCorners = 64;
  corners.resize(std::min(contour.size(), kMostCorners));
  for (size_t i = 0; i < corners.size(); ++i) corners[i] = contour[i * contour.size() / corners.size()];
}

const Front* EarlierSelf(const Front& now, const Fronts& earlier, double reach_px) {
  const Front* self = earlier.size() == 1 ? earlier.data() : NearestUnlessMerged(now, earlier);
  if (self == nullptr) return nullptr;
  return AnyCornerNear(*self, now, reach_px) || AnyCornerNear(now, *self, reach_px) ? self : nullptr;
}

}  // namespace swellgrid
