#include "worker/measure/harmonics.h"

#include <array>
#include <complex>
#include <numbers>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/measure/harmonics.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::HWY_NAMESPACE {
namespace {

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
#pragma omp simd
    for (int i = 0; i < kBlock; ++i) {
      const double cos_now = cos[i], sin_now = sin[i];
      cos[i] = twice_cos_[i] * cos_now - cos_before_[i], cos_before_[i] = cos_now;
      sin[i] = twice_cos_[i] * sin_now - sin_before_[i], sin_before_[i] = sin_now;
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

std::vector<Harmonic> HarmonicsOf(std::span<const Point> contour) {
  const int count = static_cast<int>(contour.size());
  std::vector<Harmonic> harmonics;

  std::array<Parts, kHighestHarmonic + 1> sums;
  Waves waves(count);
  for (int first = 0; first <= count / 2; first += kBlock) {
    Parts parts;
    for (int i = 0, j = first; i < kBlock && j <= count / 2; ++i, ++j) {
      const Point here = contour[j], mirror = j == 0 || 2 * j == count ? Point{} : contour[count - j];
      parts.x_even[i] = here.x + mirror.x, parts.x_odd[i] = here.x - mirror.x;
      parts.y_even[i] = here.y + mirror.y, parts.y_odd[i] = here.y - mirror.y;
    }
    waves.NextBlock();
    for (Parts& sum : sums) {
#pragma omp simd
      for (int i = 0; i < kBlock; ++i) {
        sum.x_even[i] += parts.x_even[i] * waves.cos[i], sum.x_odd[i] += parts.x_odd[i] * waves.sin[i];
        sum.y_even[i] += parts.y_even[i] * waves.cos[i], sum.y_odd[i] += parts.y_odd[i] * waves.sin[i];
      }
      waves.NextHarmonic();
    }
  }
  harmonics.reserve(sums.size());
  for (const Parts& sum : sums) {
    const double scale = (harmonics.empty() ? 1.0 : 2.0) / count;
    const auto total = [scale](const Block& block) {
      return scale * std::accumulate(block.begin(), block.end(), 0.0);
    };
    harmonics.push_back({total(sum.x_even), total(sum.x_odd), total(sum.y_even), total(sum.y_odd)});
  }
  // Of the highest harmonic, only the half that turns backwards is kept.
  const Harmonic both = harmonics.back();
  const double real = (both.x_cos - both.y_sin) / 2, imaginary = (both.y_cos + both.x_sin) / 2;
  harmonics.back() = {real, imaginary, imaginary, -real};
  return harmonics;
}

std::vector<Point> SumOfHarmonics(std::span<const Harmonic> harmonics, int count) {
  std::vector<Point> points(count);
  Waves waves(count);
  for (int first = 0; first <= count / 2; first += kBlock) {
    Parts sum;
    waves.NextBlock();
    for (const Harmonic harmonic : harmonics) {
#pragma omp simd
      for (int i = 0; i < kBlock; ++i) {
        sum.x_even[i] += harmonic.x_cos * waves.cos[i], sum.x_odd[i] += harmonic.x_sin * waves.sin[i];
        sum.y_even[i] += harmonic.y_cos * waves.cos[i], sum.y_odd[i] += harmonic.y_sin * waves.sin[i];
      }
      waves.NextHarmonic();
    }
    for (int i = 0, j = first; i < kBlock && j <= count / 2; ++i, ++j) {
      const auto point = [&](double side) {
        return Point{static_cast<float>(sum.x_even[i] + side * sum.x_odd[i]),
                     static_cast<float>(sum.y_even[i] + side * sum.y_odd[i])};
      };
      if (j > 0) points[count - j] = point(-1);
      points[j] = point(1);
    }
  }
  return points;
}

}  // namespace swellgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid {

HWY_EXPORT(HarmonicsOf);
HWY_EXPORT(SumOfHarmonics);

std::vector<Harmonic> HarmonicsOf(std::span<const Point> contour) {
  return HWY_DYNAMIC_DISPATCH(HarmonicsOf)(contour);
}

std::vector<Point> SumOfHarmonics(std::span<const Harmonic> harmonics, int count) {
  return HWY_DYNAMIC_DISPATCH(SumOfHarmonics)(harmonics, count);
}

}  // namespace swellgrid
#endif  // HWY_ONCE
