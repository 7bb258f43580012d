#include "worker/find/film/steady_film.h"

#include <tbb/parallel_for.h>

#include <array>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "core/stack/side_by_side.h"
#include "worker/find/film/planes.h"
#include "worker/find/film/ripples.h"
#include "worker/find/vectors/rows.h"

namespace swellgrid::finding {
namespace {

constexpr double kBlockMm = 0.36;
// Memory holds this many ticks, and more only for a wave that lasts longer.
constexpr int kHeldTicks = 640;
// A longer film is searched in stretches of this many, which leaves room for their margins.
constexpr int kStretchTicks = 480;
// A longer pause is cut out of the film.
constexpr double kLongestPauseSec = 120;
constexpr float kLeastLampStep = 0.025F;
// A shifted cell may be so much brighter than any that it is interpolated from.
constexpr float kShiftOvershoot = 1.3F;

// The running median over `reach` values to each side.
std::vector<float> RunningMedian(const std::vector<float>& values, int reach) {
  std::vector<float> medians, near;
  for (int i = 0, count = static_cast<int>(values.size()); i < count; ++i) {
    near.assign(values.begin() + std::max(i - reach, 0), values.begin() + std::min(i + reach + 1, count));
    medians.push_back(MedianOf(near));
  }
  return medians;
}

// Of the light's changes from tick to tick, the part that a wave could have made.
std::vector<float> GradualPart(const std::vector<float>& changes) {
  const std::vector<float> trend = RunningMedian(changes, 2);
  std::vector<float> gradual = changes;
  const float flicker = RobustDeviation(gradual);
  gradual = changes;
  for (size_t i = 0; i < changes.size(); ++i) {
    if (std::abs(changes[i] - trend[i]) > 5 * flicker + 0.5F * std::abs(trend[i])) gradual[i] = trend[i];
  }
  // A step of the lamp that falls within a tick is shared between two changes.
  for (size_t i = 1; i < changes.size(); ++i) {
    const float usual = trend[i - 1] + trend[i];
    if (std::abs(gradual[i - 1] + gradual[i] - usual) > 4 * flicker + 0.5F * std::abs(usual))
      std::copy_n(&trend[i - 1], 2, &gradual[i - 1]);
  }
  return Blurred(cv::Mat1f(gradual), 1.5);
}

// How much the cells changed apart from the lamp, as a share of their light. Every third row tells.
float Unrest(const Tick& before, const Tick& now, float lamp_change) {
  const float ratio = before.unit * std::exp(lamp_change) / now.unit;
  float changed = 0, light = 1;
  for (int y = 0; y < now.codes.rows; y += 3) {
    const CodeChange row = ChangeOf({now.codes[y], now.codes[y] + now.codes.cols}, before.codes[y], ratio);
    changed += row.changed;
    light += row.light;
  }
  return changed / light;
}

}  // namespace

SteadyFilm::SteadyFilm(const ScanReader& scans, std::span<const StepSurvey> survey, int steps_per_tick)
    : scans_(&scans), survey_(survey) {
  const Sampling sampling(scans.setup());
  cell_mm_ = static_cast<float>(sampling.cell_mm());
  cells_ = {sampling.cells.width, sampling.cells.height};
  block_side_ =
      std::max(1, std::min(2 * Rounded(kBlockMm / cell_mm_ / 2), std::max(cells_.width, cells_.height) / 6));
  std::vector<float> spacings;
  float lowest = 0, highest = 0;
  for (int step = 0; step < scans.steps(); ++step) {
    if (step > 0) spacings.push_back(static_cast<float>(scans.SecondsOf(step) - scans.SecondsOf(step - 1)));
    if (survey[step].blind) continue;
    steps_.push_back(step);
    step_seconds_.push_back(scans.SecondsOf(step));
    lowest = std::min(lowest, survey[step].lowest);
    highest = std::max(highest, survey[step].highest);
  }
  // Frames with negative values are differences already, and have no true black.
  black_ = lowest < -0.1F * highest ? lowest - (highest - lowest) : lowest;
  tick_sec_ = std::max(MedianOf(spacings), 0.5F);
  spacing_sec_ = double{tick_sec_} * steps_per_tick;
}

absl::StatusOr<SteadyFilm> SteadyFilm::Make(const ScanReader& scans, std::span<const StepSurvey> survey,
                                            int steps_per_tick, const CheckCancelled& check) {
  SteadyFilm film(scans, survey, steps_per_tick);
  film.PlaceTicks();
  SG_RETURN_IF_ERROR(film.StudyAnatomy());
  SG_RETURN_IF_ERROR(film.FollowLight(check));
  return film;
}

void SteadyFilm::PlaceTicks() {
  // A tick that is this close to a step is put on it, so that an even clock needs no interpolation.
  const double close = 0.02 * spacing_sec_, longest_pause = std::max(kLongestPauseSec, 4 * spacing_sec_);
  size_t next = 0;
  bool cut = false;
  ticks_.reserve(steps_.size());
  for (double seconds = step_seconds_[0];; seconds += spacing_sec_) {
    while (next < steps_.size() && step_seconds_[next] < seconds - close) ++next;
    if (next == steps_.size()) break;
    const double ahead = step_seconds_[next] - seconds,
                 behind = next > 0 ? seconds - step_seconds_[next - 1] : 0;
    cut = ahead + behind > longest_pause;
    if (ahead <= close || cut) seconds = step_seconds_[next];
    ticks_.push_back({.seconds = seconds,
                      .blind = !cut && std::min(ahead, behind) > 0.9 * spacing_sec_,
                      .jump = cut && ahead > close,
                      .shift = survey_[steps_[next]].shift});
  }
}

SteadyFilm::StepShares SteadyFilm::StepsAt(double seconds) const {
  const auto place = [&](double at) {
    return static_cast<int>(std::ranges::lower_bound(step_seconds_, at) - step_seconds_.begin());
  };
  StepShares parts;
  const int first = place(seconds - spacing_sec_ / 2), end = place(seconds + spacing_sec_ / 2),
            after = place(seconds);
  if (end - first > 2) {
    for (int i = first; i < end; ++i) parts.emplace_back(i, 1.0 / (end - first));
  } else if (step_seconds_[after] == seconds) {
    parts = {{after, 1}};
  } else {
    const double share =
        (seconds - step_seconds_[after - 1]) / (step_seconds_[after] - step_seconds_[after - 1]);
    parts = {{after - 1, 1 - share}, {after, share}};
  }
  return parts;
}

absl::StatusOr<cv::Mat1f> SteadyFilm::CellsOf(const StepShares& parts) const {
  cv::Mat1f sum;
  for (const auto& [i, share] : parts) {
    SG_ASSIGN_OR_RETURN(cv::Mat1f cells, ReadStep(*scans_, steps_[i], black_));
    cells = ShiftedBack(cells, survey_[steps_[i]].shift);
    if (parts.size() == 1) return cells;
    sum = sum.empty() ? cv::Mat1f(cells * share) : cv::Mat1f(sum + cells * share);
  }
  return sum;
}

absl::Status SteadyFilm::Load(Tick& tick) const {
  const StepShares parts = StepsAt(tick.seconds);
  SG_ASSIGN_OR_RETURN(const cv::Mat1f cells, CellsOf(parts));
  float highest = dim_;
  for (const auto& [i, share] : parts) highest = std::max(highest, survey_[steps_[i]].highest - black_);
  tick.unit = kShiftOvershoot * highest / 65535;
  cells.convertTo(tick.codes, CV_16U, 1 / tick.unit);
  cv::log(cv::max(Binned(cells, block_side_), dim_), tick.blocks);
  DivideOutRipples(tick);
  return absl::OkStatus();
}

void SteadyFilm::DivideOutRipples(Tick& tick) const {
  if (tick.ripple_patterns.empty()) return;
  cv::Mat1f ripple(tick.blocks.size(), 0.0F), factors;
  for (int k = 0; k < tick.ripple_patterns.rows; ++k)
    cv::scaleAdd(tick.ripple_patterns.row(k).reshape(1, ripple.rows), tick.ripple_strengths[k], ripple,
                 ripple);
  tick.blocks -= ripple;
  // No factor is over 1, so that the codes do not overflow.
  double least = 0;
  cv::minMaxLoc(ripple, &least);
  tick.unit *= static_cast<float>(std::exp(-least));
  cv::exp(least - ripple, ripple);
  cv::resize(ripple, factors, ripple.size() * block_side_);
  for (int y = 0; y < cells_.height; ++y) {
    uint16_t* codes = tick.codes[y];
    const float* factor = factors[y];
#pragma omp simd
    for (int x = 0; x < cells_.width; ++x)
      codes[x] = static_cast<uint16_t>(static_cast<int>(codes[x] * factor[x]));
  }
}

void SteadyFilm::RemoveRipples(cv::Range ticks) {
  cv::Mat1f blocks(ticks.size(), static_cast<int>(lit_blocks_.total()));
  for (int i = 0; i < ticks.size(); ++i)
    std::copy_n(ticks_[ticks.start + i].blocks[0], blocks.cols, blocks[i]);
  const Ripples ripples = FindRipples(blocks, lit_blocks_, tick_sec_);
  tbb::parallel_for(0, ripples.strengths.rows, [&](int i) {
    Tick& tick = ticks_[ticks.start + i];
    tick.ripple_patterns = ripples.patterns;
    tick.ripple_strengths.assign(ripples.strengths[i], ripples.strengths[i] + ripples.strengths.cols);
    DivideOutRipples(tick);
  });
}

void SteadyFilm::MeasureNoise(cv::Range ticks, const std::vector<float>& lamp_changes) {
  // Second differences, which a steady change does not enter.
  std::vector<cv::Mat1f> bends;
  for (const int t : SpreadOver({ticks.start + 1, ticks.end - 1}, 32)) {
    if (ticks_[t].blind) continue;
    const float share = 1 / std::sqrt(6.0F), now = -2 * share * ticks_[t].unit;
    const float before = share * ticks_[t - 1].unit * std::exp(lamp_changes[t]);
    const float after = share * ticks_[t + 1].unit * std::exp(-lamp_changes[t + 1]);
    const uint16_t *a = ticks_[t - 1].codes[0], *b = ticks_[t].codes[0], *c = ticks_[t + 1].codes[0];
    float* bend = bends.emplace_back(cells_)[0];
    const int count = cells_.area();
#pragma omp simd
    for (int i = 0; i < count; ++i) bend[i] = before * a[i] + now * b[i] + after * c[i];
  }
  const cv::Mat1f noise = bends.empty() ? cv::Mat1f(cells_, 0.0F) : DeviationAcross(bends);
  for (int t = ticks.start; t < ticks.end; ++t) ticks_[t].noise = noise;
}

absl::Status SteadyFilm::StudyAnatomy() {
  // The median of a few ticks, so that no front is in it.
  constexpr int kSamples = 5;
  std::array<cv::Mat, kSamples> samples;
  for (int i = 0; i < kSamples; ++i) {
    const Tick& tick = ticks_[i * size() / kSamples];
    SG_ASSIGN_OR_RETURN(samples[i], CellsOf(StepsAt(tick.seconds)));
    for (int k = i; k > 0; --k) {
      cv::Mat lesser;
      cv::min(samples[k - 1], samples[k], lesser);
      cv::max(samples[k - 1], samples[k], samples[k]);
      samples[k - 1] = lesser;
    }
  }
  const cv::Mat1f light = samples[kSamples / 2];
  const cv::Mat1f blocks = Binned(light, block_side_);
  std::vector<float> values(blocks.begin(), blocks.end());
  const float bright = QuantileOf(values, 0.97);
  dim_ = std::max(0.03F * bright, 1e-20F);
  cv::Mat1f across, down;
  cv::Sobel(light, across, CV_32F, 1, 0, 3, 1 / (8 * cell_mm_));
  cv::Sobel(light, down, CV_32F, 0, 1, 3, 1 / (8 * cell_mm_));
  cv::divide(across, cv::max(light, dim_), across);
  cv::divide(down, cv::max(light, dim_), down);
  cv::magnitude(across, down, change_per_mm_);
  // A block with no light, or with more than the camera can count, stays as it is when the lamp changes.
  const FrameFormat format = scans_->setup().format;
  const float most = WithPixelType(format.type, []<typename T>(T) {
    return std::is_integral_v<T> ? static_cast<float>(std::numeric_limits<T>::max()) : INFINITY;
  });
  lit_blocks_ = (blocks >= 0.15F * bright) & (blocks < 0.98F * (most - black_));
  return absl::OkStatus();
}

absl::Status SteadyFilm::FollowLight(const CheckCancelled& check) {
  std::vector<float> changes(size()), unrest(size());
  for (const cv::Range ticks : Stretches()) {
    SG_RETURN_IF_ERROR(check());
    SG_RETURN_IF_ERROR(Hold({ticks.start - 1, ticks.end}));
    RemoveRipples(ticks);
    tbb::parallel_for(std::max(ticks.start, 1), ticks.end, [&](int t) {
      changes[t] = QuantileOf(ticks_[t].blocks - ticks_[t - 1].blocks, lit_blocks_, 0.5);
      unrest[t] = Unrest(ticks_[t - 1], ticks_[t], changes[t]);
    });
    MeasureNoise(ticks, changes);
  }
  const std::vector<float> gradual = GradualPart(changes);
  for (int t = 1; t < size(); ++t) {
    ticks_[t].lamp = ticks_[t - 1].lamp + changes[t];
    ticks_[t].sudden_lamp = ticks_[t - 1].sudden_lamp + changes[t] - gradual[t];
  }
  MarkJumps(unrest);
  MarkLampSteps();
  return absl::OkStatus();
}

void SteadyFilm::MarkJumps(const std::vector<float>& unrest) {
  // A jump may be spread over two short ticks. A wave's unrest lasts longer.
  const int reach = tick_sec_ < 2.5 ? 2 : 1;
  std::vector<int> jumps;
  for (int t = 1; t < size(); ++t) {
    const int before = t - reach > 0 ? t - reach : t + reach,
              after = t + reach < size() ? t + reach : t - reach;
    if (before >= size() || after <= 0 || ticks_[before].blind || ticks_[after].blind) continue;
    if (unrest[t] > 2 * std::max(unrest[before], unrest[after]) + 1e-4F) jumps.push_back(t);
  }
  SetJumps(jumps);
}

// A camera's black is not zero, so a step of the lamp changes dim places by a smaller share than bright ones.
void SteadyFilm::MarkLampSteps() {
  // A step lasts, unlike flicker.
  constexpr int kSide = 3;
  const auto step_at = [&](int t) {
    std::vector<float> before, after;
    for (int i = 0; i < kSide; ++i) {
      before.push_back(ticks_[t - 1 - i].sudden_lamp);
      after.push_back(ticks_[t + i].sudden_lamp);
    }
    return MedianOf(after) - MedianOf(before);
  };
  std::vector<float> changes;
  for (int t = 1; t < size(); ++t) changes.push_back(ticks_[t].sudden_lamp - ticks_[t - 1].sudden_lamp);
  const float least = std::max(kLeastLampStep, 3 * RobustDeviation(changes));
  std::vector<int> steps;
  for (int t = kSide; t + kSide <= size(); ++t) {
    const float change = ticks_[t].sudden_lamp - ticks_[t - 1].sudden_lamp, step = step_at(t);
    if (std::abs(step) > least && change / step > 0.3F) steps.push_back(t);
  }
  SetJumps(steps);
}

void SteadyFilm::SetJumps(const std::vector<int>& ticks) {
  // In a video that repeats its frames, every new one looks like a jump.
  if (std::ssize(ticks) > 3 + size() / 15) return;
  for (const int t : ticks) ticks_[t].jump = true;
}

absl::Status SteadyFilm::Hold(cv::Range ticks) {
  ticks = Clipped(ticks);
  if (ticks.empty() || (ticks & held_) == ticks) return absl::OkStatus();
  // What is held stays one range, with as much of the old one as there is room for.
  if (!(cv::Range(ticks.start - 1, ticks.end + 1) & held_).empty()) {
    ticks.start = std::min(ticks.start, std::max(held_.start, ticks.end - kHeldTicks));
    ticks.end = std::max(ticks.end, std::min(held_.end, ticks.start + kHeldTicks));
  }
  for (int t = held_.start; t < held_.end; ++t) {
    if (t >= ticks.start && t < ticks.end) continue;
    ticks_[t].codes.release();
    ticks_[t].blocks.release();
  }
  held_ = ticks;
  return SideBySide(ticks.size(), [&](size_t i) {
    Tick& tick = ticks_[ticks.start + i];
    return tick.codes.empty() ? Load(tick) : absl::OkStatus();
  });
}

std::vector<cv::Range> SteadyFilm::Stretches() const {
  const int64_t count = size() <= kHeldTicks ? 1 : (size() + kStretchTicks - 1) / kStretchTicks;
  std::vector<cv::Range> stretches;
  stretches.reserve(count);
  for (int64_t i = 0; i < count; ++i)
    stretches.emplace_back(static_cast<int>(i * size() / count), static_cast<int>((i + 1) * size() / count));
  return stretches;
}

double SteadyFilm::SecondsAt(double tick) const {
  const int before = std::clamp(cvFloor(tick), 0, size() - 1);
  const bool between = tick > before && before + 1 < size();
  const double spacing = between ? ticks_[before + 1].seconds - ticks_[before].seconds : spacing_sec_;
  return ticks_[before].seconds + (tick - before) * spacing;
}

}  // namespace swellgrid::finding
