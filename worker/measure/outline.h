#ifndef SWELLGRID_WORKER_MEASURE_OUTLINE_H_
#define SWELLGRID_WORKER_MEASURE_OUTLINE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/bit_mask.h"

namespace swellgrid {

// The outer contour of the component whose first run is `first`: the points, in the order, that
// cv::findContours gives with CHAIN_APPROX_NONE. It takes time by the contour's length, not by the frame's
// size.
std::vector<Point> TraceContour(const BitMask& mask, PixelRun first);

double PolygonArea(std::span<const Point> points);

// A smoothed contour. A long one is kept as its Fourier coefficients, so that all of an event's fit in little
// memory.
class Outline {
 public:
  // Null for a contour of under three points.
  static std::shared_ptr<const Outline> Of(std::span<const Point> contour);

  explicit Outline(std::span<const Point> contour);

  std::vector<Point> Points() const;

 private:
  // x and y at point j are the sums over k of their `cos` × cos(2πjk/count) and `sin` × sin(2πjk/count).
  struct Harmonic {
    double x_cos, x_sin, y_cos, y_sin;
  };

  int count_;
  // One or the other.
  std::vector<Point> points_;
  std::vector<Harmonic> harmonics_;
};

// Null where a frame has none.
using OutlineRef = std::shared_ptr<const Outline>;

// A speck's contour as its first point and its steps, since an event may have millions.
class ShortContour {
 public:
  static constexpr size_t kMostPoints = 9;

  ShortContour() = default;
  // Of at most kMostPoints, from TraceContour.
  explicit ShortContour(std::span<const Point> contour);

  OutlineRef ToOutline() const;

 private:
  uint16_t x_ = 0;
  uint16_t y_ = 0;
  // Three bits for each step, the first lowest, below a bit that ends them.
  uint32_t steps_ = 1;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_OUTLINE_H_
