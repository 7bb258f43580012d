#include "worker/find/time_course.h"

#include <numeric>

#include "worker/find/planes.h"

namespace swellgrid::finding {
namespace {

constexpr int kCellsToLearnFrom = 700;
// An edge begins and ends where it is this much less steep than at its steepest.
constexpr float kEdgeEnd = 0.1F;

// The mean change from each tick to the next, from `reach` ticks before the arrival to as many after. Changes
// rather than levels are averaged, since cells near the film's ends have only some of them.
std::vector<float> MeanSlopes(const TissueLight& light, const cv::Mat1b& inside, const cv::Mat1f& arrival,
                              int reach, float width) {
  const SteadyFilm& film = light.film();
  std::vector<cv::Point> cells;
  cv::findNonZero(inside, cells);
  std::vector<float> sums(2 * reach), weights(2 * reach), values(2 * reach + 2);
  std::vector<uint8_t> usable(light.ticks().size());
  for (int t = light.ticks().start + 1; t < light.ticks().end; ++t)
    usable[t - light.ticks().start] = !film[t].jump && !film[t].blind && !film[t - 1].blind ? 1 : 0;
  for (const int i : SpreadOver({0, static_cast<int>(cells.size())}, kCellsToLearnFrom)) {
    const int whole = cvFloor(arrival(cells[i]));
    const float fraction = arrival(cells[i]) - whole;
    const cv::Range ticks = cv::Range(whole - reach, whole + reach + 2) & light.ticks();
    if (ticks.empty()) continue;
    light.Read(cells[i], ticks.start, ticks.size(), values.data());
    // Each cell counts by its light before the edge.
    const int before = std::clamp(whole - Rounded(2.5 * width) - ticks.start, 0, ticks.size() - 1);
    const float baseline = std::max(values[before], film.dim());
    for (int t = ticks.start + 1; t < ticks.end; ++t) {
      if (usable[t - light.ticks().start] == 0) continue;
      const int place = t - 1 - whole + reach;
      for (const auto& [bin, share] : {std::pair(place, 1 - fraction), {place - 1, fraction}}) {
        if (bin < 0 || bin >= 2 * reach) continue;
        sums[bin] += share * (values[t - ticks.start] - values[t - 1 - ticks.start]);
        weights[bin] += share * baseline;
      }
    }
  }
  const float least = 0.1F * *std::ranges::max_element(weights) + 1e-30F;
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= std::max(weights[i], least);
  return sums;
}

float SumOfProducts(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

TimeCourse::TimeCourse(const TissueLight& light, const cv::Mat1b& inside, const cv::Mat1f& arrival, int reach,
                       int sign, float width) {
  const std::vector<float> raw = MeanSlopes(light, inside, arrival, reach, width);
  const std::vector<float> slopes = Blurred(cv::Mat1f(raw), std::max(0.2, width / 5.0));
  const int count = 2 * reach, near = std::min(Rounded(1.5 * width) + 1, reach);
  const auto steepness = [&](int i) { return sign * slopes[i]; };
  int steepest = reach;
  for (int i = reach - near; i < reach + near; ++i)
    steepest = steepness(i) > steepness(steepest) ? i : steepest;
  if (!(steepness(steepest) > 0)) return;
  // The edge also ends at the foot of another one.
  const auto end_towards = [&](int way) {
    int end = steepest;
    for (int i = end + way; i >= 0 && i < count && steepness(i) > kEdgeEnd * steepness(steepest); i += way) {
      if (steepness(end) < 0.5F * steepness(steepest) && steepness(i) > 1.5F * steepness(end)) break;
      if (steepness(end) >= 0.5F * steepness(steepest) || steepness(i) < steepness(end)) end = i;
    }
    return end;
  };
  const int foot = std::max(end_towards(-1) - 1, 0), top = std::min(end_towards(1) + 2, count);
  levels_.resize(count + 1);
  std::partial_sum(slopes.begin(), slopes.end(), levels_.begin() + 1);
  const float base = levels_[foot];
  for (float& level : levels_) level -= base;
  if (!(sign * levels_[top] > 0)) return;
  change_ = levels_[top];
  width_ = std::max(change_ / slopes[steepest] / 2.4F, 0.5F);
  int below = foot;
  while (levels_[below + 1] / change_ < 0.5F) ++below;
  middle_ = below + (change_ / 2 - levels_[below]) / (levels_[below + 1] - levels_[below]);
  lag_ = middle_ - reach;
}

float TimeCourse::At(float ticks) const {
  const float place = std::clamp<float>(middle_ + ticks, 0, levels_.size() - 1);
  const size_t before = cvFloor(place);
  return std::lerp(levels_[before], levels_[std::min(before + 1, levels_.size() - 1)], place - before);
}

CourseFitter::CourseFitter(const TissueLight& light, TimeCourse course, int reach)
    : light_(light), course_(std::move(course)), reach_(reach), by_tick_(light.ticks().size()) {}

cv::Range CourseFitter::TicksAround(int tick) const {
  const SteadyFilm& film = light_.film();
  cv::Range ticks(tick, tick + 1);
  for (int seen = 0; seen < reach_ && ticks.start > 0;) seen += film[--ticks.start].blind ? 0 : 1;
  for (int seen = 0; seen < reach_ && ticks.end < film.size();) seen += film[ticks.end++].blind ? 0 : 1;
  return ticks;
}

CourseFitter::Weights CourseFitter::WeightsAt(int tick) const {
  const SteadyFilm& film = light_.film();
  Weights weights{true, TicksAround(tick)};
  const int first = weights.ticks.start, count = weights.ticks.size();
  std::vector<float>&gain = weights.gain, &delay = weights.delay, &baseline = weights.baseline;
  gain.resize(count);
  delay.resize(count);
  baseline.resize(count);
  float mean_level = 0, seen = 0;
  // Each stretch between jumps has its own mean.
  for (int begin = 0, end = 0; begin < count; begin = end) {
    float gain_sum = 0, delay_sum = 0, in_stretch = 0;
    for (; end < count && (end == begin || !film[first + end].jump); ++end) {
      if (film[first + end].blind) continue;
      const auto since = static_cast<float>(first + end - tick);
      gain_sum += gain[end] = course_.At(since);
      delay_sum += delay[end] = course_.At(since - 0.5F) - course_.At(since + 0.5F);
      in_stretch += baseline[end] = 1;
    }
    for (int i = begin; i < end; ++i) {
      gain[i] -= baseline[i] * gain_sum / std::max(in_stretch, 1.0F);
      delay[i] -= baseline[i] * delay_sum / std::max(in_stretch, 1.0F);
    }
    mean_level += gain_sum;
    seen += in_stretch;
  }
  const float tiny = 1e-4F * Square(course_.change()), gain_power = SumOfProducts(gain, gain) + tiny;
  const float shared = SumOfProducts(gain, delay) / gain_power;
  for (int i = 0; i < count; ++i) delay[i] -= shared * gain[i];
  const float delay_power = SumOfProducts(delay, delay) + tiny / Square(course_.width());
  for (int i = 0; i < count; ++i) {
    gain[i] /= gain_power;
    delay[i] /= delay_power;
    baseline[i] = (baseline[i] - mean_level * gain[i]) / std::max(seen, 1.0F);
  }
  weights.gain_variance = 1 / gain_power;
  weights.delay_variance = 1 / delay_power;
  return weights;
}

std::optional<CellFit> CourseFitter::Fit(cv::Point cell, int tick, float noise) {
  const cv::Range held = light_.ticks();
  if (tick < 0 || tick >= light_.film().size()) return CellFit();
  if (tick < held.start || tick >= held.end) return std::nullopt;
  Weights& weights = by_tick_[tick - held.start];
  if (!weights.made) weights = WeightsAt(tick);
  if ((weights.ticks & held) != weights.ticks) return std::nullopt;
  const int count = weights.ticks.size();
  values_.resize(count);
  light_.Read(cell, weights.ticks.start, count, values_.data());
  float gain = 0, delay = 0, baseline = 0;
  for (int i = 0; i < count; ++i) {
    gain += weights.gain[i] * values_[i];
    delay += weights.delay[i] * values_[i];
    baseline += weights.baseline[i] * values_[i];
  }
  baseline = std::max(baseline, light_.film().dim());
  // No cell follows the course exactly, however little noise it has.
  const float variance = Square(noise / baseline) + Square(0.04F * course_.change());
  return CellFit{gain / baseline, delay / baseline, variance * weights.gain_variance,
                 variance * weights.delay_variance};
}

}  // namespace swellgrid::finding
