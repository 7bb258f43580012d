#ifndef SWELLGRID_WORKER_MEASURE_OUTLINE_H_
#define SWELLGRID_WORKER_MEASURE_OUTLINE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/base/bit_mask.h"
#include "worker/measure/harmonics.h"

namespace swellgrid {

// Appends the outer contour of the component whose first run is `first`: the points, in the order, that
// cv::findContours gives with CHAIN_APPROX_NONE. It takes time by the contour's length, not by the frame's
// size.
void TraceContour(const BitMask& mask, PixelRun first, std::vector<Point>& points);

// Contours in one array, since a frame may have a great many short ones.
class Contours {
 public:
  void Trace(const BitMask& mask, PixelRun first) {
    TraceContour(mask, first, points_);
    starts_.push_back(points_.size());
  }
  void AddEmpty() { starts_.push_back(points_.size()); }

  // It holds until another is added.
  std::span<const Point> operator[](size_t i) const {
    return std::span(points_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

 private:
  std::vector<Point> points_;
  std::vector<size_t> starts_ = {0};
};

inline constexpr size_t kMostSpeckPoints = 9;

double PolygonArea(std::span<const Point> points);

// A smoothed contour. A long one is kept as its Fourier coefficients, so that all of an event's fit in little
// memory.
class Outline {
 public:
  // Null for a contour of under three points.
  static std::shared_ptr<const Outline> Of(std::span<const Point> contour);

  explicit Outline(std::span<const Point> contour);

  std::vector<Point> Points() const;
  // The same without a copy, if it is too short to be smoothed; else empty.
  std::span<const Point> plain_points() const { return points_; }

 private:
  int count_;
  // One or the other.
  absl::InlinedVector<Point, kMostSpeckPoints> points_;
  std::vector<Harmonic> harmonics_;
};

// Null where a frame has none.
using OutlineRef = std::shared_ptr<const Outline>;

// A speck's contour as its first point and its steps, since an event may have millions.
class ShortContour {
 public:
  ShortContour() = default;
  // Stands in for one that has too many points.
  static ShortContour TooLong() { return ShortContour(0); }
  // Of at most kMostSpeckPoints, from TraceContour.
  explicit ShortContour(std::span<const Point> contour);

  bool too_long() const { return steps_ == 0; }
  // None for a contour of under three points.
  std::optional<Outline> ToOutline() const;

 private:
  explicit ShortContour(uint32_t steps) : steps_(steps) {}

  uint16_t x_ = 0;
  uint16_t y_ = 0;
  // Three bits for each step, the first lowest, below a bit that ends them.
  uint32_t steps_ = 1;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_OUTLINE_H_
