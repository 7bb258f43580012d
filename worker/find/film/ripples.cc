#include "worker/find/film/ripples.h"

#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

// What is slower than this is left alone.
constexpr double kRippleSec = 5;
constexpr int kMostPatterns = 8, kFewestRippleTicks = 60, kFewestRippleBlocks = 30, kFewestSwings = 16;

void AddMultiple(float* to, float multiple, const float* values, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i) to[i] += multiple * values[i];
}

// The same series, with each change from tick to tick cut down to a few times the block's usual one. Else the
// start of a seizure would ring through the ticks around it.
cv::Mat1f WithoutLeaps(const cv::Mat1f& blocks) {
  std::vector<cv::Mat1f> changes;
  for (int t = 1; t < blocks.rows; ++t) changes.emplace_back(blocks.row(t) - blocks.row(t - 1));
  const cv::Mat1f most = 4 * DeviationAcross(changes);
  cv::Mat1f levels(blocks.size(), 0.0F);
  for (int t = 1; t < blocks.rows; ++t) {
    for (int i = 0; i < blocks.cols; ++i)
      levels(t, i) = levels(t - 1, i) + std::clamp(changes[t - 1](i), -most(i), most(i));
  }
  return levels;
}

// Each lit block's quick changes, less those of the whole view.
cv::Mat1f QuickChanges(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec) {
  cv::Mat1f quick;
  cv::GaussianBlur(blocks, quick, {1, 0}, 1, std::max(kRippleSec / tick_sec, 1.5), cv::BORDER_REFLECT);
  quick = blocks - quick;
  const cv::Mat1b in_row = lit.reshape(1, 1);
  for (int t = 0; t < quick.rows; ++t) {
    const auto mean = static_cast<float>(cv::mean(quick.row(t), in_row)[0]);
    for (int i = 0; i < quick.cols; ++i) quick(t, i) = in_row(i) != 0 ? quick(t, i) - mean : 0;
  }
  return quick;
}

// By power iteration. Every row counts the same, so that a few strong ones do not make the pattern.
cv::Mat1f MainPattern(const cv::Mat1f& rows) {
  std::vector<float> weights;
  weights.reserve(rows.rows);
  for (int t = 0; t < rows.rows; ++t)
    weights.push_back(1 / (SumOfProducts(rows[t], rows[t], rows.cols) + 1e-20F));
  cv::Mat1f pattern = rows.row(rows.rows / 7) + rows.row(rows.rows / 2) + rows.row(rows.rows * 7 / 8);
  for (int round = 0; round < 8; ++round) {
    cv::Mat1f next(pattern.size(), 0.0F);
    for (int t = 0; t < rows.rows; ++t)
      AddMultiple(next[0], weights[t] * SumOfProducts(rows[t], pattern[0], rows.cols), rows[t], rows.cols);
    cv::normalize(next, pattern);
  }
  return pattern;
}

// The median size of some strengths.
float UsualSize(const std::vector<float>& strengths, size_t begin, size_t end) {
  std::vector<float> sizes;
  for (size_t t = begin; t < end; ++t) sizes.push_back(std::abs(strengths[t]));
  return MedianOf(sizes);
}

bool IsInEveryPart(const std::vector<float>& strengths) {
  constexpr size_t kParts = 4;
  std::vector<float> sizes;
  sizes.reserve(kParts);
  for (size_t part = 0; part < kParts; ++part)
    sizes.push_back(
        UsualSize(strengths, part * strengths.size() / kParts, (part + 1) * strengths.size() / kParts));
  return std::ranges::min(sizes) > 0.4F * MedianOf(sizes);
}

// How often the strength goes from well above zero to well below it, or back.
int SwingsOf(const std::vector<float>& strengths, float usual) {
  int swings = 0;
  float last = 0;
  for (const float strength : strengths) {
    if (std::abs(strength) < 0.6F * usual) continue;
    swings += strength * last < 0 ? 1 : 0;
    last = strength;
  }
  return swings;
}

// Fits the patterns to a tick's changes. Blocks that they do not explain, such as a front's, lose their
// weight.
void FitStrengths(const cv::Mat1f& patterns, const float* changes, float noise, float* strengths) {
  const int count = patterns.cols;
  std::vector<float> left(changes, changes + count), weights(count, 1), weighted(count);
  for (int round = 0; round < 5; ++round) {
    for (int k = 0; k < patterns.rows; ++k) {
      const float* pattern = patterns[k];
#pragma omp simd
      for (int i = 0; i < count; ++i) weighted[i] = weights[i] * pattern[i];
      const float more = SumOfProducts(weighted.data(), left.data(), count) /
                         (SumOfProducts(weighted.data(), pattern, count) + 1e-6F);
      strengths[k] += more;
      AddMultiple(left.data(), -more, pattern, count);
    }
#pragma omp simd
    for (int i = 0; i < count; ++i) weights[i] = 1 / (1 + Square(left[i] / (2 * noise)));
  }
}

}  // namespace

Ripples FindRipples(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec) {
  if (blocks.rows < kFewestRippleTicks || cv::countNonZero(lit) < kFewestRippleBlocks) return {};
  const cv::Mat1f quick = QuickChanges(WithoutLeaps(blocks), lit, tick_sec);
  cv::Mat1f left = quick.clone();
  Ripples ripples;
  std::vector<float> limits, strengths(blocks.rows), sample;
  float noise = 0;
  for (int k = 0; k < kMostPatterns; ++k) {
    const cv::Mat1f pattern = MainPattern(left);
    for (int t = 0; t < left.rows; ++t) {
      strengths[t] = SumOfProducts(left[t], pattern[0], left.cols);
      AddMultiple(left[t], -strengths[t], pattern[0], left.cols);
    }
    sample.clear();
    for (const int i : SpreadOver({0, static_cast<int>(left.total())}, 2000)) {
      if (lit(i % left.cols) != 0) sample.push_back(left(i));
    }
    noise = RobustDeviation(sample) + 1e-6F;
    const float strength = kDeviationPerMedian * UsualSize(strengths, 0, strengths.size());
    if (strength < 3.5F * noise) break;
    if (!IsInEveryPart(strengths) || SwingsOf(strengths, strength) < kFewestSwings) continue;
    ripples.patterns.push_back(pattern);
    limits.push_back(4 * strength);
  }
  if (limits.empty()) return {};
  ripples.strengths = cv::Mat1f(blocks.rows, ripples.patterns.rows, 0.0F);
  for (int t = 0; t < blocks.rows; ++t) {
    FitStrengths(ripples.patterns, quick[t], noise, ripples.strengths[t]);
    // What is far stronger than usual is something else.
    for (int k = 0; k < ripples.strengths.cols; ++k)
      ripples.strengths(t, k) = std::clamp(ripples.strengths(t, k), -limits[k], limits[k]);
  }
  return ripples;
}

}  // namespace swellgrid::finding
