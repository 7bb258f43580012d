#include "worker/find/film/planes.h"

#include <tbb/parallel_for.h>

#include <array>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "worker/find/vectors/rows.h"

namespace swellgrid::finding {
namespace {

// OpenCV takes longer to make one than a small plane takes to blur, so the thread's last is kept.
cv::Mat1f GaussianOf(double sigma) {
  thread_local std::pair<double, cv::Mat1f> last;
  if (last.second.empty() || last.first != sigma)
    last = {sigma, cv::getGaussianKernel(2 * std::max(1, Rounded(2.6 * sigma)) + 1, sigma, CV_32F)};
  return last.second;
}

FilterTaps Centred(const cv::Mat1f& kernel) { return {{kernel[0], kernel.total()}, -kernel.rows / 2}; }

}  // namespace

float QuantileOf(const cv::Mat1f& plane, const cv::Mat1b& mask, double share) {
  // So many cells give it closely enough.
  const int stride = 1 + cv::countNonZero(mask) / 1500;
  std::vector<float> values;
  values.reserve(1500);
  for (int y = 0, skip = 0; y < plane.rows; ++y) {
    const float* row = plane[y];
    const uint8_t* wanted = mask[y];
    for (int x = 0, width = plane.cols; x < width; ++x) {
      if (wanted[x] == 0 || skip-- > 0) continue;
      values.push_back(row[x]);
      skip = stride - 1;
    }
  }
  return QuantileOf(values, share);
}

float DeviationFrom(float middle, std::vector<float>& values) {
  for (float& value : values) value = std::abs(value - middle);
  return kDeviationPerMedian * MedianOf(values);
}

// It takes means of magnitudes that are cut off ever lower, which vectors do far faster than medians.
cv::Mat1f DeviationAcross(const std::vector<cv::Mat1f>& planes) {
  cv::Mat1f deviation(planes[0].size(), INFINITY), sums(planes[0].size());
  // The mean of a normal magnitude that is cut off at one deviation.
  const float per_sum = 1 / (0.631F * static_cast<float>(planes.size()));
  for (int round = 0; round < 6; ++round) {
    sums = 0;
    for (const cv::Mat1f& plane : planes) AddSizes({sums[0], sums.total()}, plane[0], deviation[0]);
    sums.convertTo(deviation, CV_32F, per_sum);
  }
  return deviation;
}

std::vector<int> SpreadOver(cv::Range range, int most) {
  const int count = std::min(most, range.size());
  std::vector<int> numbers;
  numbers.reserve(std::max(count, 0));
  for (int i = 0; i < count; ++i)
    numbers.push_back(range.start + static_cast<int>((i + std::fmod(i * 0.618, 1.0)) * range.size() / count));
  return numbers;
}

cv::Mat1f Filtered(const cv::Mat1f& plane, FilterTaps across, FilterTaps down, BeyondEdge beyond) {
  cv::Mat1f out(plane.size());
  if (!out.empty())
    FilterPlane({plane[0], plane.rows, plane.cols, plane.step1(), beyond}, across, down, out[0]);
  return out;
}

cv::Mat1f Blurred(const cv::Mat1f& plane, double sigma) {
  const cv::Mat1f kernel = GaussianOf(sigma);
  return Filtered(plane, Centred(kernel), Centred(kernel), BeyondEdge::kNearest);
}

cv::Mat1f LocalMean(const cv::Mat1f& values, const cv::Mat1f& weights, double sigma, float least_weight) {
  const cv::Mat1f kernel = GaussianOf(sigma);
  const FilterTaps taps = Centred(kernel);
  cv::Mat1f means;
  cv::multiply(values, weights, means);
  means = Filtered(means, taps, taps, BeyondEdge::kZero);
  const cv::Mat1f around = Filtered(weights, taps, taps, BeyondEdge::kZero);
  float* mean = means[0];
  const float* weight = around[0];
  const size_t count = means.total();
#pragma omp simd
  for (size_t i = 0; i < count; ++i) mean[i] /= weight[i] > least_weight ? weight[i] : least_weight;
  return means;
}

cv::Mat1f Binned(const cv::Mat1f& plane, int side) {
  if (side == 1) return plane.clone();
  const int below = (side - plane.rows % side) % side, right = (side - plane.cols % side) % side;
  cv::Mat1f padded = below + right == 0 ? plane : cv::Mat1f(), binned;
  if (padded.empty())
    cv::copyMakeBorder(plane, padded, 0, below, 0, right, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  // Halving is several times faster than any other ratio.
  for (; side > 1; padded = binned) {
    const int ratio = side % 2 == 0 ? 2 : side;
    binned.release();
    cv::resize(padded, binned, padded.size() / ratio, 0, 0, cv::INTER_AREA);
    side /= ratio;
  }
  return binned;
}

cv::Mat1f DistanceFrom(const cv::Mat1b& mask) {
  cv::Mat1f distance;
  cv::distanceTransform(mask == 0, distance, cv::DIST_L2, cv::DIST_MASK_5);
  return distance;
}

LocalPlanes FitLocalPlanes(const cv::Mat1f& values, const cv::Mat1f& weights, double sigma) {
  // The Gaussian times each power of the distance.
  std::array<cv::Mat1f, 3> power = {GaussianOf(sigma)};
  for (int n = 1; n < 3; ++n) {
    power[n] = power[n - 1].clone();
    for (int i = 0, radius = power[n].rows / 2; i < power[n].rows; ++i) power[n](i) *= i - radius;
  }
  const cv::Mat1f weighted = values.mul(weights);
  cv::Mat1f w, wx, wy, wxx, wxy, wyy;
  LocalPlanes fit;
  struct Moment {
    cv::Mat1f* sums;
    const cv::Mat1f* of;
    int x, y;
  };
  const Moment moments[] = {
      {&w, &weights, 0, 0},          {&wx, &weights, 1, 0},           {&wy, &weights, 0, 1},
      {&wxx, &weights, 2, 0},        {&wxy, &weights, 1, 1},          {&wyy, &weights, 0, 2},
      {&fit.value, &weighted, 0, 0}, {&fit.slope_x, &weighted, 1, 0}, {&fit.slope_y, &weighted, 0, 1}};
  tbb::parallel_for(size_t{0}, std::size(moments), [&](size_t i) {
    const Moment& moment = moments[i];
    *moment.sums =
        Filtered(*moment.of, Centred(power[moment.x]), Centred(power[moment.y]), BeyondEdge::kZero);
  });
  // It keeps the slope across a single line of cells near zero.
  const auto ridge = static_cast<float>(0.004 * sigma * sigma);
  const int count = static_cast<int>(values.total());
  float *value = fit.value[0], *slope_x = fit.slope_x[0], *slope_y = fit.slope_y[0];
  const float *m = w[0], *mx = wx[0], *my = wy[0], *mxx = wxx[0], *mxy = wxy[0], *myy = wyy[0];
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    const bool enough = m[i] > 1e-8F;
    const float per_weight = 1 / (enough ? m[i] : 1), x = mx[i] * per_weight, y = my[i] * per_weight;
    const float mean = value[i] * per_weight;
    const float xx = mxx[i] * per_weight - x * x + ridge, yy = myy[i] * per_weight - y * y + ridge,
                xy = mxy[i] * per_weight - x * y;
    const float xv = slope_x[i] * per_weight - x * mean, yv = slope_y[i] * per_weight - y * mean;
    const float per_determinant = 1 / (xx * yy - xy * xy);
    slope_x[i] = (yy * xv - xy * yv) * per_determinant;
    slope_y[i] = (xx * yv - xy * xv) * per_determinant;
    value[i] = enough ? mean - slope_x[i] * x - slope_y[i] * y : std::numeric_limits<float>::quiet_NaN();
  }
  return fit;
}

}  // namespace swellgrid::finding
