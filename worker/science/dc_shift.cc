#include "worker/science/dc_shift.h"

#include <algorithm>
#include <cmath>

#include "worker/measure/quantile.h"

namespace swellgrid {
namespace {

constexpr double kMostBins = 20'000;
// A fast camera's baseline frames are too brief to show a drift, and a shift may outlast the masks.
constexpr double kLeastBeforeSec = 30;
constexpr double kAfterSec = 120;
constexpr double kLeastBaselineSec = 2;
constexpr double kLeastDriftSec = 10;
// In standard deviations of the baseline's noise.
constexpr double kLeastShift = 5;
// A longer hole in the recording may hide the crossing.
constexpr double kLongestHoleSec = 5;

double Median(Series values) { return Quantile<double>(values, 0.5); }

struct Samples {
  Series time_sec;
  Series values;

  int size() const { return values.size(); }
  int FirstFrom(double sec) const {
    return std::lower_bound(time_sec.begin(), time_sec.end(), sec) - time_sec.begin();
  }
};

// A running median of the values that are there.
Samples Smoothed(const Series& time_sec, const Series& values) {
  Samples raw;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    raw.time_sec.push_back(time_sec[i]);
    raw.values.push_back(values[i]);
  }
  constexpr double kReachSec = 0.51 * kDcSmoothingSec;
  Samples smooth{raw.time_sec};
  for (const double sec : raw.time_sec) {
    smooth.values.push_back(Median({raw.values.begin() + raw.FirstFrom(sec - kReachSec),
                                    raw.values.begin() + raw.FirstFrom(sec + kReachSec)}));
  }
  return smooth;
}

struct Baseline {
  double span_sec = 0;
  double per_sec = 0;
  double at_start = 0;
  double noise = 0;

  double At(double sec) const { return at_start + per_sec * sec; }
};

// A line through the first `count` samples: its slope is the median slope between samples half of them apart.
Baseline BaselineOf(const Samples& samples, int count) {
  constexpr double kDeviationsPerMad = 1.4826;
  const auto& [time_sec, values] = samples;
  Baseline line{.span_sec = time_sec[count - 1] - time_sec[0]};
  Series slopes, levels;
  for (int i = 0, j = (count + 1) / 2; j < count; ++i, ++j)
    slopes.push_back((values[j] - values[i]) / (time_sec[j] - time_sec[i]));
  if (line.span_sec >= kLeastDriftSec) line.per_sec = Median(slopes);
  for (int i = 0; i < count; ++i) levels.push_back(values[i] - line.At(time_sec[i]));
  line.at_start = Median(levels);
  for (double& level : levels) level = std::abs(level - line.at_start);
  line.noise = kDeviationsPerMad * Median(levels);
  return line;
}

// Where `shift` first falls to half its value at `peak`, going `step` samples at a time; kEmpty if it never
// does.
double HalfCrossing(const Samples& shift, int peak, int step) {
  for (int i = peak, next = i + step; next >= 0 && next < shift.size(); i = next, next += step) {
    const double here = shift.values[i] / shift.values[peak], there = shift.values[next] / shift.values[peak];
    const double between_sec = shift.time_sec[next] - shift.time_sec[i];
    if (there > 0.5) continue;
    const double usual_sec = (shift.time_sec.back() - shift.time_sec.front()) / (shift.size() - 1);
    if (std::abs(between_sec) > std::max(kLongestHoleSec, 2 * usual_sec)) break;
    return shift.time_sec[i] + between_sec * (here - 0.5) / (here - there);
  }
  return kEmpty;
}

void MeasureAgainst(const Baseline& baseline, Samples shift, double event_sec, DcShift& result) {
  double level = 0;
  for (int i = 0; i < shift.size(); ++i) {
    level = std::max(level, std::abs(shift.values[i]));
    shift.values[i] -= baseline.At(shift.time_sec[i]);
  }
  // The line is less sure the further it is drawn. Each sample is judged by that, so that a late drift does
  // not outweigh a clear shift.
  const auto stands_out = [&](int i) {
    const double doubt =
        std::hypot(1, baseline.span_sec >= kLeastDriftSec ? shift.time_sec[i] / baseline.span_sec : 0);
    return std::abs(shift.values[i]) > std::max(kLeastShift * baseline.noise * doubt, 1e-9 * level);
  };
  int peak = -1;
  for (int i = shift.FirstFrom(0); i < shift.FirstFrom(event_sec); ++i) {
    if (stands_out(i) && (peak < 0 || std::abs(shift.values[i]) > std::abs(shift.values[peak]))) peak = i;
  }
  if (peak < 0) {
    result.why_empty = "no DC shift: nothing during the event stands out from the baseline's noise";
    return;
  }
  // It may go on deepening after the event's end.
  for (int i = peak; i < shift.size() && shift.values[i] / shift.values[peak] > 0.5; ++i) {
    if (shift.values[i] / shift.values[peak] > 1) peak = i;
  }
  if (peak >= shift.FirstFrom(shift.time_sec.back() - kDcSmoothingSec)) {
    result.why_empty = "no DC shift: the trace is still moving away from its baseline where it ends";
    return;
  }
  result.amplitude = shift.values[peak];
  result.onset_sec = HalfCrossing(shift, peak, -1);
  result.recovery_sec = HalfCrossing(shift, peak, 1);
  if (std::isnan(result.recovery_sec))
    result.why_empty = "no DC shift duration: the trace does not show it recover by half";
  if (std::isnan(result.onset_sec))
    result.why_empty = "no DC shift delay or duration: the trace does not show its onset";
}

}  // namespace

DcShift MeasureDcShift(const Series& time_sec, const Series& values, double event_sec) {
  const Samples samples = Smoothed(time_sec, values);
  DcShift result{.time_sec = time_sec, .trace = values};
  auto smooth = samples.values.begin();
  for (double& value : result.trace) value = std::isfinite(value) ? *smooth++ : kEmpty;
  const int before = samples.FirstFrom(0);
  if (samples.FirstFrom(event_sec) == before) {
    result.why_empty = "no DC shift: the trace has no samples during the event";
  } else if (before == 0 || samples.time_sec[before - 1] - samples.time_sec[0] < kLeastBaselineSec) {
    result.why_empty =
        fmt::format("no DC shift: the trace has under {} s of baseline before the event", kLeastBaselineSec);
  } else {
    const Baseline baseline = BaselineOf(samples, before);
    for (const double sec : time_sec) result.baseline.push_back(baseline.At(sec));
    MeasureAgainst(baseline, samples, event_sec, result);
  }
  return result;
}

absl::StatusOr<DcShift> MeasureDcShift(const Trace& trace, double offset_sec, const Event& event) {
  DcShift result{.why_empty = "no DC shift: there is no frame rate to place the event on the trace"};
  if (const std::optional<double> fps = event.calibration.fps) {
    const double event_sec = event.frames.size() / *fps,
                 before_sec = std::max(event.baseline.size() / *fps, kLeastBeforeSec);
    const double whole_sec = before_sec + event_sec + kAfterSec;
    const int count = std::min(std::ceil(kDcBinsPerSec * whole_sec), kMostBins);
    const double per_sec = std::min(kDcBinsPerSec, kMostBins / whole_sec);
    SG_ASSIGN_OR_RETURN(
        const std::vector<TraceBin> bins,
        trace.Bins(0, count, per_sec, event.frames.first.value() / *fps + offset_sec - before_sec));
    Series time_sec, values;
    for (int i = 0; i < count; ++i) {
      time_sec.push_back((i + 0.5) / per_sec - before_sec);
      values.push_back(bins[i].mean);
    }
    result = MeasureDcShift(time_sec, values, event_sec);
  }
  result.channel = trace.channel_name();
  result.unit = trace.unit();
  return result;
}

}  // namespace swellgrid
