#include "worker/measure/outline.h"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <utility>

namespace swellgrid {
namespace {

// The neighbours, anticlockwise from the right one.
constexpr std::array<int, 8> kDx = {1, 1, 0, -1, -1, -1, 0, 1}, kDy = {0, -1, -1, -1, 0, 1, 1, 1};

constexpr size_t kLeastPoints = 3;

// The smoothing keeps the frequencies from -kHighest up to kHighest - 1.
constexpr int kHighest = 25;

// Points j and count - j mirror each other, so the sums run over the first half, kBlock points at a time.
constexpr int kBlock = 8;
using Block = std::array<double, kBlock>;

// cos and sin of 2πjk/count, for a block of j and for k = 0, 1, … in turn.
class Waves {
 public:
  explicit Waves(int count) : turn_(std::polar(1.0, 2 * std::numbers::pi / count)) {}

  // Moves to the next block, and back to k = 0.
  void NextBlock() {
    for (int i = 0; i < kBlock; ++i) {
      twice_cos_[i] = 2 * next_.real();
      cos[i] = 1, cos_before_[i] = next_.real();
      sin[i] = 0, sin_before_[i] = -next_.imag();
      next_ = {next_.real() * turn_.real() - next_.imag() * turn_.imag(),
               next_.real() * turn_.imag() + next_.imag() * turn_.real()};
    }
  }

  // Chebyshev's recurrence.
  void NextHarmonic() {
#pragma GCC unroll 8
    for (int i = 0; i < kBlock; ++i) {
      cos_before_[i] = std::exchange(cos[i], twice_cos_[i] * cos[i] - cos_before_[i]);
      sin_before_[i] = std::exchange(sin[i], twice_cos_[i] * sin[i] - sin_before_[i]);
    }
  }

  Block cos{}, sin{};

 private:
  std::complex<double> turn_, next_ = 1;
  Block twice_cos_{}, cos_before_{}, sin_before_{};
};

// The parts of x and y that go with the cosines, and those that go with the sines.
struct Parts {
  Block x_even{}, x_odd{}, y_even{}, y_odd{};
};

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
  if (count_ <= 2 * kHighest) {
    points_.assign(contour.begin(), contour.end());
    return;
  }
  std::array<Parts, kHighest + 1> sums;
  Waves waves(count_);
  for (int first = 0; first <= count_ / 2; first += kBlock) {
    Parts parts;
    for (int i = 0, j = first; i < kBlock && j <= count_ / 2; ++i, ++j) {
      const Point here = contour[j], mirror = j == 0 || 2 * j == count_ ? Point{} : contour[count_ - j];
      parts.x_even[i] = here.x + mirror.x, parts.x_odd[i] = here.x - mirror.x;
      parts.y_even[i] = here.y + mirror.y, parts.y_odd[i] = here.y - mirror.y;
    }
    waves.NextBlock();
    for (Parts& sum : sums) {
#pragma GCC unroll 8
      for (int i = 0; i < kBlock; ++i) {
        sum.x_even[i] += parts.x_even[i] * waves.cos[i], sum.x_odd[i] += parts.x_odd[i] * waves.sin[i];
        sum.y_even[i] += parts.y_even[i] * waves.cos[i], sum.y_odd[i] += parts.y_odd[i] * waves.sin[i];
      }
      waves.NextHarmonic();
    }
  }
  harmonics_.reserve(sums.size());
  for (const Parts& sum : sums) {
    const double scale = (harmonics_.empty() ? 1.0 : 2.0) / count_;
    const auto total = [scale](const Block& block) {
      return scale * std::accumulate(block.begin(), block.end(), 0.0);
    };
    harmonics_.push_back({total(sum.x_even), total(sum.x_odd), total(sum.y_even), total(sum.y_odd)});
  }
  // Of the highest harmonic, only the half that turns backwards is kept.
  const Harmonic both = harmonics_.back();
  const double real = (both.x_cos - both.y_sin) / 2, imaginary = (both.y_cos + both.x_sin) / 2;
  harmonics_.back() = {real, imaginary, imaginary, -real};
}

std::vector<Point> Outline::Points() const {
  if (harmonics_.empty()) return {points_.begin(), points_.end()};
  std::vector<Point> points(count_);
  Waves waves(count_);
  for (int first = 0; first <= count_ / 2; first += kBlock) {
    Parts sum;
    waves.NextBlock();
    for (const Harmonic harmonic : harmonics_) {
#pragma GCC unroll 8
      for (int i = 0; i < kBlock; ++i) {
        sum.x_even[i] += harmonic.x_cos * waves.cos[i], sum.x_odd[i] += harmonic.x_sin * waves.sin[i];
        sum.y_even[i] += harmonic.y_cos * waves.cos[i], sum.y_odd[i] += harmonic.y_sin * waves.sin[i];
      }
      waves.NextHarmonic();
    }
    for (int i = 0, j = first; i < kBlock && j <= count_ / 2; ++i, ++j) {
      const auto point = [&](double side) {
        return Point{static_cast<float>(sum.x_even[i] + side * sum.x_odd[i]),
                     static_cast<float>(sum.y_even[i] + side * sum.y_odd[i])};
      };
      if (j > 0) points[count_ - j] = point(-1);
      points[j] = point(1);
    }
  }
  return points;
}

}  // namespace swellgrid
