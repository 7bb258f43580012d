#include "worker/find/fronts/time_course.h"

#include <numeric>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

// An earlier edge counts from this share of the later one, and from this change of the light.
constexpr float kLeastEarlierShare = 0.14F, kLeastEarlierChange = 0.008F;
// An edge begins and ends where it is this much less steep than at its steepest.
constexpr float kEdgeEnd = 0.1F;
// How far tissue may creep while a front passes, and how much of that is not steady.
constexpr float kCreepMm = 0.025F, kUnsteadyCreepMm = 0.003F;

// The mean change from each tick to the next, from `reach` ticks before the arrival to as many after. Changes
// rather than levels are averaged, since cells near the film's ends have only some of them.
std::vector<float> MeanSlopes(const TissueLight& light, const FrontPoints& front, int reach) {
  const SteadyFilm& film = light.film();

  // With a bin to spare at each end.
  std::vector<float> sums(2 * reach + 2), weights(sums.size()), values(sums.size());
  std::vector<float> usable(light.ticks().size());
  for (int t = light.ticks().start + 1; t < light.ticks().end; ++t)
    usable[t - light.ticks().start] = !film[t].jump && !film[t].blind && !film[t - 1].blind ? 1 : 0;
  for (const auto& [cell, arrival] : front.points) {
    const int whole = cvFloor(arrival);
    const float fraction = arrival - whole;
    const cv::Range ticks = cv::Range(whole - reach, whole + reach + 2) & light.ticks();
    if (ticks.empty()) continue;
    light.Read(cell, ticks.start, ticks.size(), values.data());
    // Each cell counts by its light before the edge.
    const int before = std::clamp(whole - Rounded(2.5 * front.width) - ticks.start, 0, ticks.size() - 1);
    const float baseline = std::max(values[before], film.dim());
    const float *value = values.data(), *use = usable.data() + (ticks.start - light.ticks().start) + 1;
    // Each change is shared between two bins.
    for (const int later : {0, 1}) {
      const int first_bin = ticks.start - whole + reach + later, count = ticks.size() - 1;
      const float share = later == 1 ? 1 - fraction : fraction;
      float *sum = sums.data() + first_bin, *weight = weights.data() + first_bin;
#pragma omp simd
      for (int i = 0; i < count; ++i) {
        sum[i] += share * use[i] * (value[i + 1] - value[i]);
        weight[i] += share * use[i] * baseline;
      }
    }
  }
  for (std::vector<float>* bins : {&sums, &weights}) *bins = {bins->begin() + 1, bins->end() - 1};
  const float least = 0.1F * *std::ranges::max_element(weights) + 1e-30F;
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= std::max(weights[i], least);
  return sums;
}

// What is left of `values` when the best multiple of `term` is taken away.
std::vector<float> Without(const std::vector<float>& term, std::vector<float> values) {
  const float multiple = SumOfProducts(term, values) / (SumOfProducts(term, term) + 1e-30F);
  for (size_t i = 0; i < values.size(); ++i) values[i] -= multiple * term[i];
  return values;
}

}  // namespace

TimeCourse::TimeCourse(const TissueLight& light, const FrontPoints& front, int reach)
    : slopes_(Blurred(cv::Mat1f(MeanSlopes(light, front, reach), true), std::max(0.2, front.width / 5.0))) {
  const int near = std::min(Rounded(1.5 * front.width) + 1, reach);
  TakeEdge(front.sign, {reach - near, reach + near});
}

std::optional<TimeCourse> TimeCourse::FromEarlierEdge() const {
  TimeCourse earlier = *this;
  const cv::Range places(2, cvFloor(middle_ - width_));
  if (places.size() < 1) return std::nullopt;
  earlier.TakeEdge(change_ > 0 ? -1 : 1, places);
  const bool counts =
      std::abs(earlier.change_) > std::max(kLeastEarlierShare * std::abs(change_), kLeastEarlierChange);
  const bool apart = lag_ - earlier.lag_ > std::max(5 * earlier.width_, 2 * width_);
  if (!counts || !apart || earlier.width_ > width_) return std::nullopt;
  return earlier;
}

OtherEdge TimeCourse::SteepestEdge(int way, float from, float to) const {
  const float half = std::max(0.7F * width_, 0.75F);
  const auto rise = [&](float t) { return At(t + half) - At(t - half); };
  const float own = rise(0);
  OtherEdge steepest{from};
  for (int i = cvCeil(2 * std::min(from, to)); own != 0 && i <= cvFloor(2 * std::max(from, to)); ++i) {
    const OtherEdge edge{i / 2.0F, rise(i / 2.0F) / own};
    if (way * edge.steepness > way * steepest.steepness) steepest = edge;
  }
  return steepest;
}

void TimeCourse::TakeEdge(int sign, cv::Range places) {
  const int count = static_cast<int>(slopes_.size());
  const auto steepness = [&](int i) { return sign * slopes_[i]; };
  int steepest = places.start;
  for (int i = places.start; i < places.end; ++i)
    steepest = steepness(i) > steepness(steepest) ? i : steepest;
  change_ = 0;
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
  levels_.assign(count + 1, 0);
  std::partial_sum(slopes_.begin(), slopes_.end(), levels_.begin() + 1);
  const float base = levels_[foot];
  for (float& level : levels_) level -= base;
  if (!(sign * levels_[top] > 0)) return;
  change_ = levels_[top];
  width_ = std::max(change_ / slopes_[steepest] / 2.4F, 0.5F);
  int below = foot;
  while (levels_[below + 1] / change_ < 0.5F) ++below;
  middle_ = below + (change_ / 2 - levels_[below]) / (levels_[below + 1] - levels_[below]);
  lag_ = middle_ - count / 2.0F;
}

float TimeCourse::At(float ticks) const {
  const float place = std::clamp<float>(middle_ + ticks, 0, levels_.size() - 1);
  const size_t before = cvFloor(place);
  return std::lerp(levels_[before], levels_[std::min(before + 1, levels_.size() - 1)], place - before);
}

CourseFitter::CourseFitter(const TissueLight& light, TimeCourse course, int reach)
    : light_(light),
      course_(std::move(course)),
      reach_(reach),
      by_tick_(light.ticks().size()),
      made_(by_tick_.size()) {}

cv::Range CourseFitter::TicksAround(int tick) const {
  const SteadyFilm& film = light_.film();
  cv::Range ticks(tick, tick + 1);
  for (int seen = 0; seen < reach_ && ticks.start > 0;) seen += film[--ticks.start].blind ? 0 : 1;
  for (int seen = 0; seen < reach_ && ticks.end < film.size();) seen += film[ticks.end++].blind ? 0 : 1;
  return ticks;
}

CourseFitter::Weights CourseFitter::WeightsAt(int tick) const {
  const SteadyFilm& film = light_.film();
  Weights weights{TicksAround(tick)};
  const int first = weights.ticks.start, count = weights.ticks.size();
  std::vector<float> gain(count), delay(count), ramp(count), seen(count);
  for (int i = 0; i < count; ++i) {
    if (film[first + i].blind) continue;
    ramp[i] = static_cast<float>(first + i - tick);
    gain[i] = course_.At(ramp[i]);
    delay[i] = course_.At(ramp[i] - 0.5F) - course_.At(ramp[i] + 0.5F);
    seen[i] = 1;
  }
  const float level_sum = SumOfProducts(gain, seen), seen_sum = std::max(SumOfProducts(seen, seen), 1.0F);
  // Each stretch between jumps has its own mean.
  for (int begin = 0, end = 0; begin < count; begin = end) {
    std::vector<float> stretch(count);
    for (; end < count && (end == begin || !film[first + end].jump); ++end) stretch[end] = seen[end];
    for (std::vector<float>* term : {&gain, &delay, &ramp}) *term = Without(stretch, *term);
  }
  delay = Without(gain, delay);
  const std::vector<float> steady_gain = Without(ramp, gain);
  const float tiny = 1e-4F * Square(course_.change()), gain_power = SumOfProducts(gain, gain) + tiny;
  const float delay_power = SumOfProducts(delay, delay) + tiny / Square(course_.width());
  const float steady_power = SumOfProducts(steady_gain, steady_gain) + 0.02F * gain_power;
  for (int i = 0; i < count; ++i) {
    weights.gain.push_back(gain[i] / gain_power);
    weights.delay.push_back(delay[i] / delay_power);
    weights.baseline.push_back((seen[i] - level_sum * weights.gain[i]) / seen_sum);
    weights.drift.push_back(weights.gain[i] - (steady_gain[i] + 0.02F * gain[i]) / steady_power);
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
  absl::call_once(made_[tick - held.start], [&] { weights = WeightsAt(tick); });
  if ((weights.ticks & held) != weights.ticks) return std::nullopt;
  const int count = weights.ticks.size();
  cv::AutoBuffer<float> values(count);
  light_.Read(cell, weights.ticks.start, count, values.data());
  const auto [level, drifted, changed, delayed] = SumsOfProducts(
      {values.data(), values.size()},
      {weights.baseline.data(), weights.drift.data(), weights.gain.data(), weights.delay.data()});
  const float baseline = std::max(level, light_.film().dim());
  const float change_per_mm = light_.film().change_per_mm()(cell);
  const float most_drift = change_per_mm * kCreepMm / std::abs(course_.change());
  const float drift = std::clamp(drifted / baseline, -most_drift, most_drift);
  // No cell follows the course exactly, however little noise it has.
  const float variance =
      Square(noise / baseline) + Square(0.04F * course_.change()) + Square(change_per_mm * kUnsteadyCreepMm);
  return CellFit{changed / baseline - drift, delayed / baseline, variance * weights.gain_variance,
                 variance * weights.delay_variance};
}

}  // namespace swellgrid::finding
