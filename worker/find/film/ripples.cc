#include "worker/find/film/ripples.h"

#include <tbb/parallel_for.h>

#include <array>
#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"
#include "worker/find/vectors/rows.h"

namespace swellgrid::finding {
namespace {

// What is slower than this is left alone.
constexpr double kRippleSec = 5;
// Slow swings are looked for in changes over this time, and must be seen to turn so many times.
constexpr double kSlowSwingSec = 4;
constexpr int kFewestSlowSwings = 3;
constexpr int kMostPatterns = 8, kFewestRippleTicks = 60, kFewestRippleBlocks = 30, kFewestSwings = 16;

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

// Takes from each row the mean of its lit blocks, and clears the others.
void RemoveLamp(cv::Mat1f& rows, const cv::Mat1b& lit) {
  cv::Mat1f weights;
  lit.reshape(1, 1).convertTo(weights, CV_32F, 1.0 / 255);
  const float* weight = weights[0];
  const auto count = static_cast<float>(cv::countNonZero(lit));
  for (int t = 0; t < rows.rows; ++t) {
    float* row = rows[t];
    const float mean = SumOfProducts(row, weight, rows.cols) / count;
    const int blocks = rows.cols;
#pragma omp simd
    for (int i = 0; i < blocks; ++i) row[i] = (row[i] - mean) * weight[i];
  }
}

// Each lit block's quick changes, less those of the whole view.
cv::Mat1f QuickChanges(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec) {
  cv::Mat1f quick;
  cv::GaussianBlur(blocks, quick, {1, 0}, 1, std::max(kRippleSec / tick_sec, 1.5), cv::BORDER_REFLECT);
  quick = blocks - quick;
  RemoveLamp(quick, lit);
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
      AddMultiple(RowOf(next, 0), weights[t] * SumOfProducts(rows[t], pattern[0], rows.cols), rows[t]);
    cv::normalize(next, pattern);
  }
  return pattern;
}

// Takes the pattern out of each row, and returns how strong it was there.
std::vector<float> TakeOut(const cv::Mat1f& pattern, cv::Mat1f& rows) {
  std::vector<float> strengths(rows.rows);
  for (int t = 0; t < rows.rows; ++t) {
    strengths[t] = SumOfProducts(rows[t], pattern[0], rows.cols);
    AddMultiple(RowOf(rows, t), -strengths[t], pattern[0]);
  }
  return strengths;
}

float NoiseOf(const cv::Mat1f& rows, const cv::Mat1b& lit) {
  std::vector<float> sample;
  for (const int i : SpreadOver({0, static_cast<int>(rows.total())}, 2000)) {
    if (lit(i % rows.cols) != 0) sample.push_back(rows(i));
  }
  return RobustDeviation(sample) + 1e-6F;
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
      AddMultiple(left, -more, pattern);
    }
#pragma omp simd
    for (int i = 0; i < count; ++i) weights[i] = 1 / (1 + Square(left[i] / (2 * noise)));
  }
}

Ripples QuickRipples(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec) {
  const cv::Mat1f quick = QuickChanges(WithoutLeaps(blocks), lit, tick_sec);
  cv::Mat1f left = quick.clone();
  Ripples ripples;
  std::vector<float> limits;
  float noise = 0;
  for (int k = 0; k < kMostPatterns; ++k) {
    const cv::Mat1f pattern = MainPattern(left);
    const std::vector<float> strengths = TakeOut(pattern, left);
    noise = NoiseOf(left, lit);
    const float strength = kDeviationPerMedian * UsualSize(strengths, 0, strengths.size());
    if (strength < 3.5F * noise) break;
    if (!IsInEveryPart(strengths) || SwingsOf(strengths, strength) < kFewestSwings) continue;
    ripples.patterns.push_back(pattern);
    limits.push_back(4 * strength);
  }
  if (limits.empty()) return {};
  ripples.strengths = cv::Mat1f(blocks.rows, ripples.patterns.rows, 0.0F);
  tbb::parallel_for(0, blocks.rows, [&](int t) {
    FitStrengths(ripples.patterns, quick[t], noise, ripples.strengths[t]);
    // What is far stronger than usual is something else.
    for (int k = 0; k < ripples.strengths.cols; ++k)
      ripples.strengths(t, k) = std::clamp(ripples.strengths(t, k), -limits[k], limits[k]);
  });
  return ripples;
}

// Smooth bands that roll across the view are two patterns that swing in turn. A train of waves has such a
// pair too, but its sharp edges need further patterns that are nearly as strong.
Ripples SlowSwings(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec) {
  cv::Mat1f changes = blocks.rowRange(1, blocks.rows) - blocks.rowRange(0, blocks.rows - 1), left;
  RemoveLamp(changes, lit);
  const int together = std::max(1, Rounded(kSlowSwingSec / tick_sec));
  cv::resize(changes, left, {changes.cols, changes.rows / together}, 0, 0, cv::INTER_AREA);
  cv::Mat1f patterns;
  std::array<std::vector<float>, 4> strengths;
  std::array<float, 4> sizes{};
  for (int k = 0; k < 4; ++k) {
    patterns.push_back(MainPattern(left));
    strengths[k] = TakeOut(patterns.row(k), left);
    sizes[k] = UsualSize(strengths[k], 0, strengths[k].size());
  }
  const float noise = NoiseOf(left, lit);
  const float purity = std::hypot(sizes[0], sizes[1]) / (std::hypot(sizes[2], sizes[3]) + 1e-9F);
  const bool stands_out = sizes[1] > 3 * noise && purity > 5;
  const int swings = std::min(SwingsOf(strengths[0], sizes[0]), SwingsOf(strengths[1], sizes[1]));
  if (!stands_out || swings < kFewestSlowSwings) return {};
  // Failing plainer evidence: bands never pause, and fall on all of the view, whereas waves keep to their
  // tissue.
  const bool plain =
      purity > 7 && swings > kFewestSlowSwings && IsInEveryPart(strengths[0]) && IsInEveryPart(strengths[1]);
  std::vector<float> by_time;
  cv::magnitude(strengths[0], strengths[1], by_time);
  cv::Mat1f by_place;
  cv::magnitude(patterns.row(0), patterns.row(1), by_place);
  const cv::Mat1b in_row = lit.reshape(1, 1);
  const bool even = QuantileOf(by_time, 0.1) > 0.4F * QuantileOf(by_time, 0.7) &&
                    QuantileOf(by_place, in_row, 0.15) > 0.4F * QuantileOf(by_place, in_row, 0.85);
  if (!plain && !even) return {};

  // Changes are fitted rather than levels, since a wave changes little of the view at a time.
  Ripples ripples{patterns.rowRange(0, 2), cv::Mat1f(blocks.rows, 2, 0.0F)};
  cv::Mat1f unexplained = changes.clone();
  for (int k = 0; k < 2; ++k) TakeOut(patterns.row(k), unexplained);
  const float tick_noise = NoiseOf(unexplained, lit);
  for (int t = 1; t < blocks.rows; ++t) {
    FitStrengths(ripples.patterns, changes[t - 1], tick_noise, ripples.strengths[t]);
    ripples.strengths.row(t) += ripples.strengths.row(t - 1);
  }
  for (int k = 0; k < 2; ++k) ripples.strengths.col(k) -= cv::mean(ripples.strengths.col(k));
  return ripples;
}

}  // namespace

Ripples FindRipples(const cv::Mat1f& blocks, const cv::Mat1b& lit, float tick_sec) {
  if (blocks.rows < kFewestRippleTicks || cv::countNonZero(lit) < kFewestRippleBlocks) return {};
  Ripples ripples = QuickRipples(blocks, lit, tick_sec);
  cv::Mat1f left = blocks.clone();
  for (int t = 0; t < ripples.strengths.rows; ++t) {
    for (int k = 0; k < ripples.patterns.rows; ++k)
      AddMultiple(RowOf(left, t), -ripples.strengths(t, k), ripples.patterns[k]);
  }
  Ripples slow = SlowSwings(left, lit, tick_sec);
  if (slow.patterns.empty()) return ripples;
  if (ripples.patterns.empty()) return slow;
  ripples.patterns.push_back(slow.patterns);
  cv::hconcat(ripples.strengths.clone(), slow.strengths, ripples.strengths);
  return ripples;
}

}  // namespace swellgrid::finding
