// Arithmetic on planes of cells.

#ifndef SWELLGRID_WORKER_FIND_FILM_PLANES_H_
#define SWELLGRID_WORKER_FIND_FILM_PLANES_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "core/base/numbers/vector_quantile.h"
#include "worker/find/vectors/filter.h"

namespace swellgrid::finding {

// The standard deviation of normal noise, over its median distance from the middle.
inline constexpr float kDeviationPerMedian = 1.4826F;

inline int Rounded(double value) { return cvRound(value); }
inline float Square(float value) { return value * value; }

inline std::span<float> RowOf(cv::Mat1f& plane, int y) { return {plane[y], plane[y] + plane.cols}; }

inline float SumOfProducts(const float* a, const float* b, size_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// Of `values` with each of four others. It is quicker than four calls, since no sum waits for another.
inline std::array<float, 4> SumsOfProducts(std::span<const float> values,
                                           const std::array<const float*, 4>& others) {
  const float *value = values.data(), *a = others[0], *b = others[1], *c = others[2], *d = others[3];
  float with_a = 0, with_b = 0, with_c = 0, with_d = 0;
  const size_t count = values.size();
#pragma omp simd reduction(+ : with_a, with_b, with_c, with_d)
  for (size_t i = 0; i < count; ++i) {
    with_a += value[i] * a[i];
    with_b += value[i] * b[i];
    with_c += value[i] * c[i];
    with_d += value[i] * d[i];
  }
  return {with_a, with_b, with_c, with_d};
}

template <typename Values, typename Others>
float SumOfProducts(const Values& a, const Others& b) {
  return SumOfProducts(a.data(), b.data(), a.size());
}

inline float QuantileOf(std::span<const float> values, double share) {
  return static_cast<float>(VectorQuantile(values, share));
}
inline float MedianOf(std::span<const float> values) { return QuantileOf(values, 0.5); }
// Of the cells in a mask.
float QuantileOf(const cv::Mat1f& plane, const cv::Mat1b& mask, double share);
// A standard deviation that outliers do not inflate. Both overwrite the values.
float DeviationFrom(float middle, std::vector<float>& values);
inline float RobustDeviation(std::vector<float>& values) { return DeviationFrom(MedianOf(values), values); }
// The same at each cell, of planes whose usual value is zero.
cv::Mat1f DeviationAcross(const std::vector<cv::Mat1f>& planes);
// Up to `most` numbers from the range, evenly but for a wobble that keeps them out of step with any rhythm.
std::vector<int> SpreadOver(cv::Range range, int most);

cv::Mat1f Filtered(const cv::Mat1f& plane, FilterTaps across, FilterTaps down, BeyondEdge beyond);
// A Gaussian blur, with the edge's values beyond the edge.
cv::Mat1f Blurred(const cv::Mat1f& plane, double sigma);
// The weighted mean around each cell. It tends to zero where the mean weight is less than `least_weight`.
cv::Mat1f LocalMean(const cv::Mat1f& values, const cv::Mat1f& weights, double sigma,
                    float least_weight = 1e-12F);
// The means of squares of `side` cells. Those of the last row and column may be cut short.
cv::Mat1f Binned(const cv::Mat1f& plane, int side);
// Each cell's distance from the nearest one in the mask.
cv::Mat1f DistanceFrom(const cv::Mat1b& mask);

// A plane's value and slopes at each cell, or NaN for the value where there is too little to fit.
struct LocalPlanes {
  cv::Mat1f value;
  cv::Mat1f slope_x;
  cv::Mat1f slope_y;
};

// Fits a plane around each cell by weighted least squares, which unlike a blur is true at an edge.
LocalPlanes FitLocalPlanes(const cv::Mat1f& values, const cv::Mat1f& weights, double sigma);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FILM_PLANES_H_
