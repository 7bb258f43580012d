#include "worker/science/electrode/trace_shifts.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/numbers/quantile.h"
#include "core/results/thresholds.h"
#include "worker/science/electrode/trace_edges.h"

namespace swellgrid {
namespace {

// An edge taken as the onset of a shift, with the later edges that belong to that shift.
struct Excursion {
  int onset = 0;
  int next_onset = 0;
  // The sample at which it is halfway back, if it comes back before another shift begins.
  std::optional<int> half_back;
  // Whether the edge before the onset is a brief deflection the other way, which the baseline must precede.
  bool has_prelude = false;

  int first_edge() const { return has_prelude ? onset - 1 : onset; }
};

// An edge alone does not tell whether it leaves the baseline or returns to it. So each is tried as an onset,
// and the reading of the whole trace that needs the fewest and briefest shifts is taken.
class EdgeReader {
 public:
  EdgeReader(const SmoothTrace& trace, const TraceEdges& found)
      : trace_(trace), edges_(found.edges), drift_(found.drift_per_sample) {}

  std::vector<Excursion> BestReading() const {
    // Costs are in seconds of shift. Depolarizations are negative unless the amplifier inverts them, and most
    // recover.
    constexpr double kLeastCost = 30, kMostCost = 60, kCostOfPositive = 1.2, kCostOfStep = 75;
    const int count = static_cast<int>(edges_.size());
    std::vector<Excursion> best(count);
    Series cost(count + 1);
    for (int i = count - 1; i >= 0; --i) {
      const Excursion whole = From(i);
      const TraceEdge& onset = edges_[whole.onset];
      const double weight = onset.height() > 0 ? kCostOfPositive : 1;
      const double own = whole.half_back
                             ? weight * std::clamp((*whole.half_back - onset.steepest) * trace_.step_sec,
                                                   kLeastCost, kMostCost)
                             : kCostOfStep;
      best[i] = whole, cost[i] = own + cost[whole.next_onset];
      if (kCostOfStep + cost[i + 1] < cost[i]) best[i] = {i, i + 1}, cost[i] = kCostOfStep + cost[i + 1];
    }
    std::vector<Excursion> reading;
    for (int i = 0; i < count; i = best[i].next_onset) reading.push_back(best[i]);
    return reading;
  }

 private:
  // Whether `edge` goes so far past `rest` that it is no return from `peak`, but another shift's onset.
  static bool Reverses(const TraceEdge& edge, double rest, double peak) {
    constexpr double kMostOvershoot = 0.75;
    return (edge.after - rest) / peak < -kMostOvershoot;
  }

  // A depolarization is often led by a small swing the other way, or by what is left of an artefact. An
  // offset that was turned looks the same, but the shift then returns to the new level.
  Excursion From(int first) const {
    constexpr double kLongestPreludeSec = 20;
    const TraceEdge& edge = edges_[first];
    if (first + 1 < std::ssize(edges_) && Reverses(edges_[first + 1], edge.before, edge.height()) &&
        edges_[first + 1].steepest - edge.steepest <= trace_.SamplesIn(kLongestPreludeSec)) {
      Excursion led = Leaving(edge.before, first + 1);
      led.has_prelude = true;
      const double ends_at = edges_[led.next_onset - 1].after;
      if (std::abs(ends_at - edge.before) < std::abs(ends_at - edge.after)) return led;
    }
    return Leaving(edge.before, first);
  }

  Excursion Leaving(double rest, int onset) const {
    constexpr double kLongestSec = 300, kSecondShiftSec = 20;
    const TraceEdge& edge = edges_[onset];
    const int count = static_cast<int>(edges_.size());
    Excursion excursion{onset, onset + 1};
    int& next = excursion.next_onset;
    double peak = edge.after - rest;
    for (int i = edge.last; i < std::min(trace_.size(), edge.last + trace_.SamplesIn(kLongestSec)); ++i) {
      if (next < count && edges_[next].first <= i) {
        // A shift may deepen in two steps, but a large one much later is another wave's.
        if (edges_[next].height() / peak > 0.5 && i - edge.last > trace_.SamplesIn(kSecondShiftSec)) break;
        if (Reverses(edges_[next], rest, peak)) break;
        ++next;
      }
      const double departure = trace_.values[i] - drift_ * i - rest;
      if (departure / peak > 1) peak = departure;
      if (departure / peak > 0.5) continue;
      excursion.half_back = i;
      TakeAftermath(rest, peak, excursion);
      break;
    }
    return excursion;
  }

  // The rest of the recovery, an overshoot, and the return from that.
  void TakeAftermath(double rest, double peak, Excursion& excursion) const {
    constexpr double kReturnSec = 120, kOvershootSec = 20;
    for (int& next = excursion.next_onset; next < std::ssize(edges_); ++next) {
      const TraceEdge& edge = edges_[next];
      const double since_sec =
          (edge.first - std::max(*excursion.half_back, edges_[next - 1].last)) * trace_.step_sec;
      const bool returns = std::abs(edge.after - rest) < std::abs(edge.before - rest);
      const bool overshoots = edge.height() / peak < 0 && edge.height() / peak > -0.5;
      if (!(returns && since_sec < kReturnSec) && !(overshoots && since_sec < kOvershootSec)) break;
    }
  }

  const SmoothTrace& trace_;
  const std::vector<TraceEdge>& edges_;
  const double drift_;
};

class ShiftMeter {
 public:
  explicit ShiftMeter(const SmoothTrace& trace)
      : trace_(trace),
        found_(FindEdges(trace)),
        reading_(EdgeReader(trace, found_).BestReading()),
        quiet_(trace.recorded) {
    // A recovery's tail goes on for longer than its edge shows.
    constexpr double kTailPerWidth = 1.5;
    for (const Excursion& excursion : reading_) {
      const TraceEdge& onset = found_.edges[excursion.onset];
      int last = found_.edges[excursion.next_onset - 1].last;
      if (const std::optional<int> back = excursion.half_back)
        last = std::max<int>(last, *back + kTailPerWidth * (*back - onset.steepest));
      std::fill(quiet_.begin() + found_.edges[excursion.first_edge()].first,
                quiet_.begin() + std::min(last + 1, trace.size()), false);
    }
  }

  std::vector<TraceShift> MeasureAll() const {
    std::vector<TraceShift> shifts;
    for (size_t i = 0; i < reading_.size(); ++i) {
      const int end =
          i + 1 < reading_.size() ? FootOf(found_.edges[reading_[i + 1].first_edge()]) : trace_.size();
      shifts.push_back(Measure(reading_[i], BaselineOf(i, shifts), end));
    }
    return shifts;
  }

 private:
  // An edge's steps begin a reach before the trace itself moves.
  int FootOf(const TraceEdge& edge) const {
    return std::min(edge.first + trace_.SamplesIn(kEdgeReachSec / 4), edge.steepest);
  }

  // Per sample, outside all shifts. A nearer stretch is noisier, so it is believed where it clearly differs.
  double DriftAround(int first, int last) const {
    constexpr double kDoubtPerSecAndNoise = 0.1;
    double slope = MedianSlope(trace_, quiet_, 0, trace_.size());
    if (std::isnan(slope)) return 0;
    for (const double sec : {100, 45}) {
      const double nearer =
          MedianSlope(trace_, quiet_, first - trace_.SamplesIn(sec), last + trace_.SamplesIn(sec));
      if (std::abs(nearer - slope) > kDoubtPerSecAndNoise * trace_.noise * trace_.step_sec) slope = nearer;
    }
    return slope;
  }

  // `earlier` has the shifts before the reading's `index`th.
  ShiftBaseline BaselineOf(size_t index, const std::vector<TraceShift>& earlier) const {
    constexpr double kLevelSec = 15, kTailSec = 8, kRecentSec = 120;
    const Excursion& excursion = reading_[index];
    const int foot = FootOf(found_.edges[excursion.first_edge()]);
    const double slope = DriftAround(foot, excursion.half_back.value_or(foot));
    const double foot_sec = trace_.SecondsAt(foot);
    const bool follows = index > 0 && foot_sec - earlier.back().end_sec < kRecentSec;
    int from = std::max(foot - trace_.SamplesIn(follows ? kTailSec : kLevelSec), 0);
    if (index > 0) {
      // Not into the steep part of the shift before.
      const TraceEdge& last = found_.edges[reading_[index - 1].next_onset - 1];
      from = std::min(std::max(from, last.steepest + trace_.SamplesIn(kEdgeReachSec)), foot);
    }
    const auto level_over = [&](int first, int last) {
      return trace_.MedianOver(first, last) + slope * (foot - (first + last) / 2.0);
    };
    ShiftBaseline baseline{foot_sec, level_over(from, foot), slope / trace_.step_sec};
    if (!follows) return baseline;

    const ShiftBaseline& before = earlier.back().baseline;
    const double rest = before.level + baseline.per_sec * (foot_sec - before.foot_sec);
    if (foot - from < trace_.SamplesIn(kTailSec / 2)) {
      // It begins on the steep way back of the shift before, which is soon over.
      const Excursion& last = reading_[index - 1];
      const double last_height = found_.edges[last.next_onset - 1].height();
      const double left = baseline.level - rest;
      if (last_height / earlier.back().amplitude < 0 && left / earlier.back().amplitude > 0)
        baseline.level = rest, baseline.tail = left, baseline.tail_sec = kEdgeReachSec / 2;
      return baseline;
    }

    // What is left of the shift before goes on fading under this one, at the pace that it has at the foot.
    const int middle = (from + foot) / 2;
    const double late = level_over(middle, foot), change = late - level_over(from, middle);
    const double left = late + change / 2 - rest;
    if (std::abs(change) < trace_.noise || !(change / left < 0)) return baseline;
    baseline.level = rest, baseline.tail = left;
    baseline.tail_sec = -left / change * (foot - middle) * trace_.step_sec;
    return baseline;
  }

  // It looks no further than sample `end`.
  TraceShift Measure(const Excursion& excursion, const ShiftBaseline& baseline, int end) const {
    // One that stays long is measured soon after its onset, while its baseline is still sure.
    constexpr double kStayingSec = 60, kNoiseRange = 4, kLeastBaselineSec = 2, kLeastRestSec = 60;
    const TraceEdge& edge = found_.edges[excursion.onset];
    const double sign = edge.height() > 0 ? 1 : -1;
    const int foot = FootOf(edge);
    end = std::max(end, edge.steepest + 1);
    Series depths;
    for (int i = foot; i < end; ++i)
      depths.push_back(sign * (trace_.values[i] - baseline.At(trace_.SecondsAt(i))));
    const int searched =
        std::min({end, excursion.half_back.value_or(end), edge.last + trace_.SamplesIn(kStayingSec)}) - foot;
    const auto peak = std::max_element(depths.begin(), depths.begin() + std::max(searched, 1));
    // The highest sample is so partly by noise.
    Series top;
    std::copy_if(depths.begin(), depths.begin() + std::max(searched, 1), std::back_inserter(top),
                 [&](double depth) { return depth >= *peak - kNoiseRange * trace_.noise; });
    const double height = Median(top);
    const auto is_out = [height](double depth) { return depth > height / 2; };
    const int out = std::find_if(depths.begin(), peak, is_out) - depths.begin();
    const int back = std::find_if_not(peak, depths.end(), is_out) - depths.begin();
    const auto crossing_before = [&](int i) {
      if (i == 0 || i == std::ssize(depths) || InPause(foot + i)) return kEmpty;
      return trace_.SecondsAt(foot + i - (depths[i] - height / 2) / (depths[i] - depths[i - 1]));
    };
    TraceShift shift{.baseline = baseline,
                     .amplitude = sign * height,
                     .begin_sec = trace_.SecondsAt(foot + out),
                     .end_sec = trace_.SecondsAt(foot + back),
                     .recovers = back < std::ssize(depths),
                     .onset_sec = crossing_before(out),
                     .recovery_sec = crossing_before(back)};
    if (foot < trace_.SamplesIn(kLeastBaselineSec)) {
      shift.doubt = "the trace has too little baseline before the shift";
    } else if (edge.last == trace_.size() - 1) {
      shift.doubt = "the trace is still moving away from its baseline where it ends";
    } else if (!shift.recovers && sign > 0 && foot < trace_.SamplesIn(kLeastRestSec)) {
      shift.doubt = "the trace may have begun during a shift, of which it shows only the end";
    } else if (InPause(foot + (peak - depths.begin())) || InPause(edge.last)) {
      shift.doubt = "the shift's peak may lie in a pause of the recording";
    }
    return shift;
  }

  // In a pause that is long enough to hide a crossing.
  bool InPause(int i) const {
    constexpr double kLongestHarmlessSec = 5;
    int first = i, last = i;
    while (!trace_.recorded[first]) --first;
    while (!trace_.recorded[last]) ++last;
    return last - first > std::max(trace_.SamplesIn(kLongestHarmlessSec), 2);
  }

  const SmoothTrace& trace_;
  const TraceEdges found_;
  const std::vector<Excursion> reading_;
  // By sample: recorded, and in no shift.
  std::vector<bool> quiet_;
};

// It is too brief for a shift, or is the tail of a far larger artefact.
bool IsArtefact(const SmoothTrace& trace, const TraceShift& shift) {
  constexpr double kTimesLarger = 3;
  const double width_sec = shift.end_sec - shift.begin_sec;
  if (!shift.recovers || width_sec > 2 * kDcArtefactSec) return false;
  for (int i = 0; i < trace.size() && trace.SecondsAt(i) < shift.end_sec; ++i) {
    if (trace.SecondsAt(i) > shift.baseline.foot_sec &&
        (trace.smoothed[i] - trace.values[i]) / shift.amplitude > kTimesLarger)
      return true;
  }
  return width_sec <= kDcArtefactSec;
}

}  // namespace

double ShiftBaseline::At(double sec) const {
  return level + per_sec * (sec - foot_sec) + tail * std::exp(-std::max(sec - foot_sec, 0.0) / tail_sec);
}

std::vector<TraceShift> FindShifts(const SmoothTrace& trace) {
  if (trace.size() < 2) return {};
  std::vector<TraceShift> shifts = ShiftMeter(trace).MeasureAll();
  std::erase_if(shifts, [&](const TraceShift& shift) { return IsArtefact(trace, shift); });
  return shifts;
}

}  // namespace swellgrid
