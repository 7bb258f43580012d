// How far points lie outside a polygon, for both back ends. Two levels of boxes along the polygon spare a
// point all but the few edges that are near it or level with it.

#ifndef SWELLGRID_KERNELS_OUTLINE_MATH_H_
#define SWELLGRID_KERNELS_OUTLINE_MATH_H_

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/image.h"
#include "kernels/pixel_math.h"

#ifdef __CUDACC__
#define SG_EACH_POINT
#else
#define SG_EACH_POINT _Pragma("omp simd")
#endif

namespace swellgrid {

// Over the points of an outline that moved outwards.
struct Advance {
  double sum_px = 0;
  int64_t points = 0;
};

struct Extent {
  float left = FLT_MAX;
  float top = FLT_MAX;
  float right = -FLT_MAX;
  float bottom = -FLT_MAX;

  SG_ELEMENT void Add(Point point) {
    left = Lesser(left, point.x);
    right = Greater(right, point.x);
    top = Lesser(top, point.y);
    bottom = Greater(bottom, point.y);
  }

  SG_ELEMENT float SquaredGapTo(const Extent& other) const {
    const float x = Greater(Greater(left - other.right, other.left - right), 0.0F);
    const float y = Greater(Greater(top - other.bottom, other.top - bottom), 0.0F);
    return x * x + y * y;
  }

  // Whether a ray to the right from a point in `other` can meet it.
  SG_ELEMENT bool InRayOf(const Extent& other) const {
    return top <= other.bottom && bottom >= other.top && right >= other.left;
  }
};

struct BoxedPolygon {
  // A small box holds this many edges, and a large box this many small ones.
  static constexpr int kFan = 16;

  const Point* points = nullptr;
  int count = 0;
  // The small boxes, then the large.
  const Extent* boxes = nullptr;

  SG_ELEMENT int small_boxes() const { return (count + kFan - 1) / kFan; }
  SG_ELEMENT int large_boxes() const { return (small_boxes() + kFan - 1) / kFan; }
  SG_ELEMENT Point after(int place) const { return points[place + 1 < count ? place + 1 : 0]; }
};

// Appends the boxes of the polygon through `points`.
void AppendBoxes(std::span<const Point> points, std::vector<Extent>& boxes);

// Measures kPoints neighbours at once: a vector's worth on the CPU, one on the GPU.
template <int kPoints>
class OutsideSearch {
 public:
  // With fewer than kPoints, the last is repeated.
  SG_ELEMENT OutsideSearch(const Point* points, int count) : count_(Lesser(count, kPoints)) {
    for (int i = 0; i < kPoints; ++i) {
      const Point point = points[Lesser(i, count_ - 1)];
      x_[i] = point.x;
      y_[i] = point.y;
      squared_[i] = FLT_MAX;
      crossings_[i] = 0;
      extent_.Add(point);
    }
  }

  // Adds the points that are outside by more than `min_px`.
  SG_ELEMENT void AddTo(Advance& advance, const BoxedPolygon& polygon, double min_px) {
    constexpr int kFan = BoxedPolygon::kFan;
    const int smalls = polygon.small_boxes(), larges = polygon.large_boxes();
    const int nearest_large = Nearest(polygon.boxes + smalls, 0, larges);
    const int seed = Nearest(polygon.boxes, nearest_large * kFan, Lesser((nearest_large + 1) * kFan, smalls));
    MeasureEdges(polygon, seed);
    for (int large = 0; large < larges; ++large) {
      const Extent& outer = polygon.boxes[smalls + large];
      if (!outer.InRayOf(extent_) && outer.SquaredGapTo(extent_) >= reach_) continue;
      for (int box = large * kFan; box < Lesser((large + 1) * kFan, smalls); ++box) {
        if (polygon.boxes[box].InRayOf(extent_)) CrossEdges(polygon, box);
        if (box != seed && polygon.boxes[box].SquaredGapTo(extent_) < reach_) MeasureEdges(polygon, box);
      }
    }
    for (int i = 0; i < count_; ++i) {
      const double distance = sqrt(static_cast<double>(squared_[i]));
      if (crossings_[i] % 2 != 0 || distance <= min_px) continue;
      advance.sum_px += distance;
      ++advance.points;
    }
  }

 private:
  SG_ELEMENT int Nearest(const Extent* boxes, int begin, int end) const {
    int nearest = begin;
    float least = FLT_MAX;
    for (int box = begin; box < end; ++box) {
      const float gap = boxes[box].SquaredGapTo(extent_);
      nearest = gap < least ? box : nearest;
      least = Lesser(least, gap);
    }
    return nearest;
  }

  SG_ELEMENT void MeasureEdges(const BoxedPolygon& polygon, int box) {
    for (int edge = box * BoxedPolygon::kFan; edge < Lesser((box + 1) * BoxedPolygon::kFan, polygon.count);
         ++edge) {
      const Point from = polygon.points[edge], to = polygon.after(edge);
      const float dx = to.x - from.x, dy = to.y - from.y,
                  per_length = 1 / Greater(dx * dx + dy * dy, FLT_MIN);
      SG_EACH_POINT
      for (int i = 0; i < kPoints; ++i) {
        const float x = x_[i] - from.x, y = y_[i] - from.y;
        const float along = Clamp((x * dx + y * dy) * per_length, 0.0F, 1.0F);
        const float off_x = x - along * dx, off_y = y - along * dy;
        squared_[i] = Lesser(squared_[i], off_x * off_x + off_y * off_y);
      }
    }
    reach_ = 0;
    for (int i = 0; i < kPoints; ++i) reach_ = Greater(reach_, squared_[i]);
  }

  SG_ELEMENT void CrossEdges(const BoxedPolygon& polygon, int box) {
    for (int edge = box * BoxedPolygon::kFan; edge < Lesser((box + 1) * BoxedPolygon::kFan, polygon.count);
         ++edge) {
      const Point a = polygon.points[edge], b = polygon.after(edge);
      const Point top = a.y < b.y ? a : b, bottom = a.y < b.y ? b : a;
      const float dx = bottom.x - top.x, dy = bottom.y - top.y;
      SG_EACH_POINT
      for (int i = 0; i < kPoints; ++i) {
        const int level = static_cast<int>(top.y <= y_[i]) & static_cast<int>(y_[i] < bottom.y);
        crossings_[i] += level & static_cast<int>((x_[i] - top.x) * dy < (y_[i] - top.y) * dx);
      }
    }
  }

  alignas(4 * kPoints) float x_[kPoints];
  float y_[kPoints];
  int crossings_[kPoints];
  // Each point's least squared distance so far, and the greatest of those.
  float squared_[kPoints];
  float reach_ = FLT_MAX;
  int count_;
  Extent extent_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_OUTLINE_MATH_H_
