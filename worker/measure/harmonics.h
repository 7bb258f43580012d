// A closed contour as a short Fourier series. Every processor gives the same bits.

#ifndef SWELLGRID_WORKER_MEASURE_HARMONICS_H_
#define SWELLGRID_WORKER_MEASURE_HARMONICS_H_

#include <span>
#include <vector>

#include "core/base/image.h"

namespace swellgrid {

// The series keeps the frequencies from -kHighestHarmonic up to kHighestHarmonic - 1.
inline constexpr int kHighestHarmonic = 25;

// x and y at point j are the sums over k of their `cos` × cos(2πjk/count) and `sin` × sin(2πjk/count).
struct Harmonic {
  double x_cos, x_sin, y_cos, y_sin;
};

// Of more than 2 × kHighestHarmonic points.
std::vector<Harmonic> HarmonicsOf(std::span<const Point> contour);

std::vector<Point> SumOfHarmonics(std::span<const Harmonic> harmonics, int count);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_HARMONICS_H_
