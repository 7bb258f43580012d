#include "worker/science/signal/time_course.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "core/base/numbers/quantile.h"
#include "core/base/numbers/vector_quantile.h"
#include "core/results/metrics.h"
#include "core/results/thresholds.h"
#include "worker/science/signal/leading_phase.h"

namespace swellgrid {
namespace {

// The 10 to 90% rise of a step that is blurred with unit variance.
constexpr double kRisePerBlur = 2.56;
// The light rises again if it comes back by this share of the amplitude.
constexpr double kRebound = 0.4;

// Of the values that are there; kEmpty if there are none.
double MedianShown(std::span<const float> values) {
  std::vector<float> shown(values.begin(), values.end());
  std::erase_if(shown, [](float value) { return std::isnan(value); });
  return shown.empty() ? kEmpty : VectorQuantile(shown, 0.5);
}

// The standard deviation of one place's light in one frame, from the changes between frames.
double FrameNoiseOf(const PlaceLights& lights) {
  constexpr size_t kPlaces = 50;
  constexpr double kMedianPerDeviation = 0.954;
  std::vector<float> changes;
  for (size_t place = 0; place < lights.light.size(); place += lights.light.size() / kPlaces + 1) {
    const std::vector<float>& light = lights.light[place];
    for (size_t i = 1; i < light.size(); ++i) changes.push_back(std::abs(light[i] - light[i - 1]));
  }
  return VectorQuantile(changes, 0.5) / kMedianPerDeviation;
}

// Empties the levels of places that are too dark for a ratio, such as those under the electrode. Returns the
// usual level, or kEmpty if the film has none above its noise.
double DropDarkPlaces(double noise, Series& levels) {
  constexpr double kLeastShare = 0.1;
  Series known;
  std::ranges::copy_if(levels, std::back_inserter(known), [](double level) { return !std::isnan(level); });
  const double usual = known.empty() ? kEmpty : Median(known);
  for (double& level : levels) level = level > kLeastShare * usual ? level : kEmpty;
  return usual > noise ? usual : kEmpty;
}

// The mean course as a share of its peak, in which figures are read off as crossings of a level.
class PeakShares {
 public:
  // `course` is zero before the front, and must outlive this.
  PeakShares(const MeanCourse& course, const LeadingPhase& phase) : course_(course) {
    // The light may go on creeping after the front's edge, but a drift is not to carry the peak away.
    constexpr double kLeastCreepSec = 20, kTimesDrift = 1.5, kNearPeak = 0.98, kLongestTopSec = 5;
    const double last_sec =
        phase.shoulder_sec + std::max(kLeastCreepSec, 2 * (phase.shoulder_sec - phase.foot_sec));
    const double penalty = kTimesDrift * std::max(phase.sign * phase.drift_per_sec, 0.0);
    const Series& lag_sec = course.lag_sec;
    for (const double sec : lag_sec) {
      shares_.push_back(phase.sign * course.MeanOver(course.IndexAt(sec - phase.smoothing_sec),
                                                     course.IndexAt(sec + phase.smoothing_sec)));
    }
    peak_ = course.IndexAt(phase.steepest_sec);
    for (int i = peak_; i < course.size() && lag_sec[i] <= last_sec && shares_[i] > shares_[peak_] / 2; ++i) {
      if (shares_[i] - shares_[peak_] > penalty * (lag_sec[i] - lag_sec[peak_])) peak_ = i;
    }
    const auto near_peak = [&](int i) {
      if (i < 0 || i >= course.size()) return false;
      const double apart_sec = std::abs(lag_sec[i] - lag_sec[peak_]);
      return apart_sec <= phase.smoothing_sec ||
             (apart_sec <= kLongestTopSec && std::abs(shares_[i] / shares_[peak_] - 1) <= 1 - kNearPeak);
    };
    for (top_first_ = peak_; near_peak(top_first_ - 1);) --top_first_;
    for (top_last_ = peak_; near_peak(top_last_ + 1);) ++top_last_;
    height_ = course.MeanOver(top_first_, top_last_);
    for (double& share : shares_) share /= phase.sign * height_;
  }

  double height() const { return height_; }
  // The lags at which the course is at its peak.
  int top_first() const { return top_first_; }
  int top_last() const { return top_last_; }

  // Where the course rises again towards its peak, as a later wave makes it; else its size.
  int ReboundIndex() const {
    double lowest = shares_[peak_];
    for (int i = peak_, at = peak_; i < course_.size(); ++i) {
      if (shares_[i] < lowest) lowest = shares_[i], at = i;
      if (shares_[i] > std::max(lowest + kRebound, 0.5)) return at + 1;
    }
    return course_.size();
  }

  // Where the course, going from `from_sec` by `step` lags at a time and stopping before `end`, first passes
  // `share`; kEmpty if it does not.
  double Crossing(double from_sec, int step, double share, int end) const {
    if (std::isnan(from_sec)) return kEmpty;
    const int from = course_.IndexAt(from_sec) - (step > 0 && from_sec > course_.lag_sec[0] ? 1 : 0);
    for (int i = from, next = i + step; next >= 0 && next < end; i = next, next += step) {
      if ((shares_[i] > share) == (shares_[next] > share)) continue;
      return std::lerp(course_.lag_sec[i], course_.lag_sec[next],
                       (share - shares_[i]) / (shares_[next] - shares_[i]));
    }
    return kEmpty;
  }

 private:
  const MeanCourse& course_;
  Series shares_;
  int peak_ = 0;
  int top_first_ = 0;
  int top_last_ = 0;
  double height_ = 0;
};

class CourseFitter {
 public:
  explicit CourseFitter(const PlaceLights& lights)
      : lights_(lights), aligned_(lights), noise_(FrameNoiseOf(lights)) {}

  CourseFit Fit() {
    constexpr std::string_view kNoLevel = "the frames have no positive level to measure a change against";
    for (const std::vector<float>& light : lights_.light) levels_.push_back(MedianShown(light));
    const double usual = DropDarkPlaces(noise_, levels_);
    if (std::isnan(usual)) return CourseFit::Empty(kNoLevel);
    course_ = aligned_.Mean(levels_);
    const absl::StatusOr<LeadingPhase> phase =
        FindLeadingPhase(course_, noise_ / usual / std::sqrt(aligned_.places()), aligned_.interval_sec());
    if (!phase.ok()) {
      CourseFit fit = CourseFit::Empty(Message(phase.status()));
      constexpr double kLongestRiseSec = 60;
      fit.wants_until_sec = std::ranges::min(lights_.arrival_sec) + kLongestRiseSec;
      return fit;
    }
    phase_ = *phase;
    const int rest = course_.IndexAt(phase_.rest_sec), foot = course_.IndexAt(phase_.foot_sec);
    for (int place = 0; place < aligned_.places(); ++place)
      levels_[place] = MedianShown(aligned_.Row(place, course_).subspan(rest, foot - rest + 1));
    if (std::isnan(DropDarkPlaces(noise_, levels_))) return CourseFit::Empty(kNoLevel);
    if (!TakeMean()) return CourseFit::Empty("the film shows too few places both before and after the front");
    const std::optional<double> amplitude = MeasurePlaces();
    if (!amplitude) return CourseFit::Empty("the camera is saturated in over a quarter of the wave's area");
    TakeMean();
    for (int i = 0; i < course_.size(); ++i) course_.values[i] -= phase_.TrendAt(course_.lag_sec[i]);
    phase_.drift_per_sec -= phase_.trend_per_sec;
    return ReadOff(*amplitude);
  }

 private:
  // False if it does not reach over the leading phase.
  bool TakeMean() {
    course_ = aligned_.Mean(levels_);
    const double rest = course_.MeanOver(course_.IndexAt(phase_.rest_sec), course_.IndexAt(phase_.foot_sec));
    for (double& value : course_.values) value -= rest;
    return course_.lag_sec.front() <= phase_.foot_sec && course_.lag_sec.back() >= phase_.shoulder_sec;
  }

  // Returns the places' median amplitude, or nothing if too many are clipped. Each place's light is cut off
  // where a later wave reaches it.
  std::optional<double> MeasurePlaces() {
    constexpr double kNearCeiling = 0.99;
    const PeakShares shares(course_, phase_);
    // A level stands for the middle of the time over which it is taken.
    const double trend = phase_.trend_per_sec * (phase_.foot_sec - phase_.rest_sec) / 2 +
                         phase_.TrendAt(std::midpoint(course_.lag_sec[shares.top_first()],
                                                      course_.lag_sec[shares.top_last()]));
    Series amplitudes;
    size_t clipped = 0;
    for (int place = 0; place < aligned_.places(); ++place) {
      const std::span<float> row = aligned_.Row(place, course_);
      const double top = MeanOf({row.begin() + shares.top_first(), row.begin() + shares.top_last() + 1});
      const double level = levels_[place];
      if (std::isnan(top / level)) continue;
      amplitudes.push_back(top / level - 1 - trend);
      clipped += std::max(top, level) >= kNearCeiling * lights_.ceiling ? 1 : 0;
      CutAtRebound(row.subspan(shares.top_last()), shares.top_last(), level,
                   std::max(phase_.sign * (top - level), std::abs(shares.height()) * level));
    }
    if (amplitudes.empty() || 4 * clipped > amplitudes.size()) return std::nullopt;
    return Median(amplitudes);
  }

  // `after_peak` starts at lag `first`. `height` is positive.
  void CutAtRebound(std::span<float> after_peak, int first, double level, double height) {
    constexpr double kNoiseRange = 7, kNearLowest = 0.1;
    double lowest = HUGE_VAL;
    for (int i = 0, last_low = 0; i < std::ssize(after_peak); ++i) {
      const double change = phase_.sign * (after_peak[i] - level);
      if (change < lowest) lowest = change;
      if (change <= lowest + kNearLowest * height + kNoiseRange / 2 * noise_) last_low = i;
      if (!(change > std::max(lowest + kRebound * height + kNoiseRange * noise_, height / 2))) continue;
      const double began_sec = course_.lag_sec[first + last_low] - (phase_.steepest_sec - phase_.foot_sec);
      std::fill(after_peak.begin() + std::max(course_.IndexAt(began_sec) - first, 1), after_peak.end(),
                std::numeric_limits<float>::quiet_NaN());
      ++rebounds_;
      return;
    }
  }

  // The time between two crossings, less what the blur of the frames' spacing and the arrivals' errors adds
  // to it. It is kEmpty if most of it is blur.
  double Unblurred(double sec) const {
    const double left2 = sec * sec - blur_sec() * blur_sec();
    return left2 > blur_sec() * blur_sec() / 2 ? std::sqrt(left2) : kEmpty;
  }
  double blur_sec() const {
    const double interval_sec = aligned_.interval_sec(), smoothing_sec = phase_.smoothing_sec;
    return kRisePerBlur * std::sqrt(lights_.doubt_sec2 + interval_sec * interval_sec / 6 +
                                    smoothing_sec * smoothing_sec / 3);
  }

  // Whether a trend that is wrong by a fifth would change the recovery by as much. At its end, an exponential
  // recovery gains about a fifth of the peak in its own length.
  bool TrendIsInDoubt(const PeakShares& shares, double recovered_sec, double recovery_sec) const {
    constexpr double kMostShare = 0.2, kSlowSec = 15;
    return recovery_sec > kSlowSec && std::abs(phase_.TrendAt(recovered_sec) / shares.height()) > kMostShare;
  }

  CourseFit ReadOff(double amplitude) const {
    const PeakShares shares(course_, phase_);
    const int end = shares.ReboundIndex();
    const double top_sec = course_.lag_sec[shares.top_first()];
    const double half_up = shares.Crossing(top_sec, -1, 0.5, end),
                 half_down = shares.Crossing(course_.lag_sec[shares.top_last()], 1, 0.5, end);
    const double rise_sec = shares.Crossing(half_up, 1, kSignalHighShare, end) -
                            shares.Crossing(half_up, -1, kSignalLowShare, end);
    const double recovered_sec = shares.Crossing(half_down, 1, kSignalLowShare, end);
    const double recovery_sec = recovered_sec - shares.Crossing(half_down, -1, kSignalHighShare, end);
    if (half_down - half_up < 2 * blur_sec())
      return CourseFit::Empty("the change is too brief for these frames and masks to show its peak");

    CourseFit fit{{.time_sec = course_.lag_sec,
                   .change = course_.values,
                   .places = course_.places,
                   .amplitude = amplitude,
                   .onset_sec = half_up,
                   .duration_sec = half_down - half_up,
                   .rise_sec = Unblurred(rise_sec),
                   .recovery_sec = Unblurred(recovery_sec)},
                  phase_.foot_sec};
    std::vector<std::string>& why_empty = fit.signal.why_empty;
    if (std::isnan(fit.signal.rise_sec))
      why_empty.emplace_back("no wave rise: it is too fast for these frames and masks to show");
    const bool later_wave = end < course_.size() || 2 * rebounds_ > aligned_.places();
    if (std::isnan(recovered_sec)) {
      why_empty.push_back(fmt::format(
          "no wave {}: {} before the light is {}",
          std::isnan(half_down) ? "duration or recovery" : "recovery",
          later_wave ? "it changes again, as under a later wave," : "the film ends, or is no longer read,",
          std::isnan(half_down) ? "halfway back" : "nine tenths of the way back"));
    } else if (TrendIsInDoubt(shares, recovered_sec, recovery_sec)) {
      fit.signal.recovery_sec = kEmpty;
      why_empty.emplace_back(
          "no wave recovery: it is too slow to tell from the drift that began before the wave");
    } else if (std::isnan(fit.signal.recovery_sec)) {
      why_empty.emplace_back("no wave recovery: it is too fast for these frames and masks to show");
    }
    Series arrivals = lights_.arrival_sec;
    const double needed_sec = later_wave ? std::fmin(recovered_sec, course_.lag_sec[end - 1]) : recovered_sec;
    fit.wants_until_sec = std::isnan(needed_sec) ? HUGE_VAL : Quantile<double>(arrivals, 0.9) + needed_sec;
    return fit;
  }

  const PlaceLights& lights_;
  AlignedLight aligned_;
  const double noise_;
  // By place: its light before the front, or kEmpty if it is left out.
  Series levels_;
  MeanCourse course_;
  LeadingPhase phase_;
  int rebounds_ = 0;
};

}  // namespace

CourseFit CourseFit::Empty(std::string_view why) {
  return {{.why_empty = {fmt::format("no wave amplitude, duration, rise or recovery: {}", why)}}};
}

CourseFit FitTimeCourse(const PlaceLights& lights) {
  if (lights.time_sec.size() < 3) return CourseFit::Empty("the film has too few frames");
  return CourseFitter(lights).Fit();
}

}  // namespace swellgrid
