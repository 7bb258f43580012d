#include "worker/measure/outline.h"

#include <array>
#include <cmath>
#include <numbers>

namespace swellgrid {
namespace {

// The smoothing keeps the frequencies from -kHighest up to kHighest - 1.
constexpr int kHighest = 25;

// cos and sin of 2πjk/count for k = 0, 1, … in turn. Points j and count - j mirror each other, so only the first half
// are kept.
struct Waves {
  explicit Waves(int count) : size(count / 2 + 1), step_cos(size), step_sin(size), cos(size, 1.0), sin(size) {
    const double turn = 2 * std::numbers::pi / count, turn_cos = std::cos(turn), turn_sin = std::sin(turn);
    step_cos[0] = 1;
    for (int j = 1; j < size; ++j) {
      step_cos[j] = step_cos[j - 1] * turn_cos - step_sin[j - 1] * turn_sin;
      step_sin[j] = step_sin[j - 1] * turn_cos + step_cos[j - 1] * turn_sin;
    }
  }

  void NextHarmonic() {
    double *c = cos.data(), *s = sin.data();
    const double *by_c = step_cos.data(), *by_s = step_sin.data();
#pragma omp simd
    for (int j = 0; j < size; ++j) {
      const double turned = c[j] * by_c[j] - s[j] * by_s[j];
      s[j] = s[j] * by_c[j] + c[j] * by_s[j];
      c[j] = turned;
    }
  }

  int size;
  std::vector<double> step_cos, step_sin, cos, sin;
};

double Dot(const std::vector<double>& a, const std::vector<double>& b) {
  const double *x = a.data(), *y = b.data();
  const size_t count = a.size();
  double sum = 0;
#pragma omp simd simdlen(8) reduction(+ : sum)
  for (size_t j = 0; j < count; ++j) sum += x[j] * y[j];
  return sum;
}

void AddScaled(std::vector<double>& sums, double factor, const std::vector<double>& wave) {
  double* out = sums.data();
  const double* in = wave.data();
  const size_t count = sums.size();
#pragma omp simd
  for (size_t j = 0; j < count; ++j) out[j] += factor * in[j];
}

}  // namespace

std::vector<Point> TraceContour(const BitMask& mask, PixelRun first) {
  // The neighbours, anticlockwise from the right one.
  constexpr std::array<int, 8> kDx = {1, 1, 0, -1, -1, -1, 0, 1}, kDy = {0, -1, -1, -1, 0, 1, 1, 1};
  const Size size = mask.size();
  int x = first.begin, y = first.y;
  const auto inside = [&](int direction) {
    const int to_x = x + kDx[direction], to_y = y + kDy[direction];
    return to_x >= 0 && to_x < size.width && to_y >= 0 && to_y < size.height && mask.Holds(to_y, to_x);
  };
  std::vector<Point> contour = {{static_cast<float>(x), static_cast<float>(y)}};
  // Suzuki and Abe's border following. The walk ends when it comes back to the start from `last`.
  int last = 3;
  while (last != 4 && !inside(last)) last = (last + 7) % 8;
  if (last == 4) return contour;
  for (int back = last;;) {
    int forward = (back + 1) & 7;
    while (!inside(forward)) forward = (forward + 1) & 7;
    x += kDx[forward];
    y += kDy[forward];
    back = forward ^ 4;
    if (back == last && x == first.begin && y == first.y) return contour;
    contour.push_back({static_cast<float>(x), static_cast<float>(y)});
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
  return contour.size() < 3 ? nullptr : std::make_shared<Outline>(contour);
}

Outline::Outline(std::span<const Point> contour) : count_(static_cast<int>(contour.size())) {
  if (count_ <= 2 * kHighest) {
    points_.assign(contour.begin(), contour.end());
    return;
  }
  Waves waves(count_);
  std::vector<double> x_even(waves.size), x_odd(waves.size), y_even(waves.size), y_odd(waves.size);
  for (int j = 0; j < waves.size; ++j) {
    const Point here = contour[j], mirror = j == 0 || 2 * j == count_ ? Point{} : contour[count_ - j];
    x_even[j] = here.x + mirror.x, x_odd[j] = here.x - mirror.x;
    y_even[j] = here.y + mirror.y, y_odd[j] = here.y - mirror.y;
  }
  for (int k = 0; k <= kHighest; ++k, waves.NextHarmonic()) {
    const double scale = (k == 0 ? 1.0 : 2.0) / count_;
    harmonics_.push_back({scale * Dot(x_even, waves.cos), scale * Dot(x_odd, waves.sin), scale * Dot(y_even, waves.cos),
                          scale * Dot(y_odd, waves.sin)});
  }
  // Of the highest harmonic, only the half that turns backwards is kept.
  const Harmonic both = harmonics_.back();
  const double real = (both.x_cos - both.y_sin) / 2, imaginary = (both.y_cos + both.x_sin) / 2;
  harmonics_.back() = {real, imaginary, imaginary, -real};
}

std::vector<Point> Outline::Points() const {
  if (harmonics_.empty()) return points_;
  Waves waves(count_);
  std::vector<double> x_even(waves.size), x_odd(waves.size), y_even(waves.size), y_odd(waves.size);
  for (const Harmonic& harmonic : harmonics_) {
    AddScaled(x_even, harmonic.x_cos, waves.cos);
    AddScaled(y_even, harmonic.y_cos, waves.cos);
    AddScaled(x_odd, harmonic.x_sin, waves.sin);
    AddScaled(y_odd, harmonic.y_sin, waves.sin);
    waves.NextHarmonic();
  }
  std::vector<Point> points(count_);
  for (int j = 0; j < waves.size; ++j) {
    if (j > 0) points[count_ - j] = {static_cast<float>(x_even[j] - x_odd[j]), static_cast<float>(y_even[j] - y_odd[j])};
    points[j] = {static_cast<float>(x_even[j] + x_odd[j]), static_cast<float>(y_even[j] + y_odd[j])};
  }
  return points;
}

}  // namespace swellgrid
