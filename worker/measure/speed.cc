#include "worker/measure/speed.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "core/base/numbers/quantile.h"
#include "core/stack/side_by_side.h"

namespace swellgrid {
namespace {

// A stride serves when its median shift is at least this, and grows by this factor at twice the stride.
constexpr double kLeastMedianShiftMm = 0.025;
constexpr double kLeastMedianShiftPx = 1.5;
constexpr double kLeastGrowth = 1.2;
constexpr size_t kLeastPairs = 3;

// Two outlines to compare, and the periods of the usual frame rate between them.
struct TimedStep {
  OutlineStep outlines;
  double periods = 0;

  bool exists() const { return outlines.before != nullptr; }
  bool operator==(const TimedStep&) const = default;
};

// Which outlines give each frame's speed.
class StepChooser {
 public:
  StepChooser(const Event& event, std::span<const Fronts> fronts, std::span<const MaskFault> faults)
      : event_(event), clock_(event.calibration.clock()), fronts_(fronts), faults_(faults) {
    for (int frame = 0, last = 0; frame < frames(); ++frame) {
      if (faults[frame] == MaskFault::kNone) last = frame;
      drawn_.push_back(last);
    }
  }

  int frames() const { return static_cast<int>(fronts_.size()); }
  double Periods(int from, int to) const {
    return clock_.PeriodsAfter(event_.frames.first + from, to - from);
  }

  // As the desktop has it: the largest outline of each frame, whatever it is of.
  TimedStep Largest(int frame, int stride) const {
    if (frame < stride || fronts_[frame].empty() || fronts_[frame - stride].empty()) return {};
    return {{fronts_[frame - stride][0].outline.get(), fronts_[frame][0].outline.get()},
            Periods(frame - stride, frame)};
  }

  // The largest outline and that of the same object earlier. A held mask has the time at which it was drawn.
  TimedStep OneObject(int frame, int stride) const {
    constexpr double kFastestMmPerSec = 20.0 / 60, kRoundingPx = 2;
    if (!Largest(frame, stride).exists() || !ShowsWave(faults_[frame]) || !ShowsWave(faults_[frame - stride]))
      return {};
    const double periods = Periods(drawn_[frame - stride], drawn_[frame]);
    if (periods == 0) return {};
    const double reach_px =
        kFastestMmPerSec * *event_.calibration.px_per_mm * periods / *event_.calibration.fps + kRoundingPx;
    const Front& now = fronts_[frame][0];
    const Front* before = EarlierSelf(now, fronts_[frame - stride], reach_px);
    return before == nullptr ? TimedStep() : TimedStep{{before->outline.get(), now.outline.get()}, periods};
  }

 private:
  const Event& event_;
  FrameClock clock_;
  std::span<const Fronts> fronts_;
  std::span<const MaskFault> faults_;
  // By frame: the one whose mask it holds.
  std::vector<int> drawn_;
};

// By frame.
struct StridedShifts {
  std::vector<TimedStep> steps;
  Series px;
};

// The event's shifts at any stride, each measured once.
class EventShifts {
 public:
  EventShifts(const StepChooser& chooser, double px_per_mm, const MeasureShifts& measure)
      : chooser_(chooser), px_per_mm_(px_per_mm), measure_(measure) {}

  int frames() const { return chooser_.frames(); }
  absl::StatusOr<Series> Measure(std::span<const OutlineStep> steps) const {
    return measure_(steps, kMinShiftMm * px_per_mm_);
  }

  // Those of one object.
  absl::StatusOr<StridedShifts> At(int stride) {
    SG_ASSIGN_OR_RETURN(const StridedShifts* shifts, Until(stride, frames()));
    return *shifts;
  }

  // Gives each frame from `begin` to before `end` the step `choose(frame)`, and returns the frames whose step
  // was another.
  absl::StatusOr<std::vector<int>> Replace(int begin, int end, const std::function<TimedStep(int)>& choose,
                                           StridedShifts& shifts) const {
    std::vector<TimedStep> chosen(end - begin);
    SG_RETURN_IF_ERROR(SideBySide((chosen.size() + kFramesAtOnce - 1) / kFramesAtOnce, [&](size_t part) {
      const int first = begin + static_cast<int>(part) * kFramesAtOnce;
      for (int frame = first; frame < std::min(first + kFramesAtOnce, end); ++frame)
        chosen[frame - begin] = choose(frame);
      return absl::OkStatus();
    }));
    std::vector<int> changed;
    std::vector<OutlineStep> steps;
    for (int frame = begin; frame < end; ++frame) {
      const TimedStep& step = chosen[frame - begin];
      if (!step.exists() || step == shifts.steps[frame]) continue;
      shifts.steps[frame] = step;
      changed.push_back(frame);
      steps.push_back(step.outlines);
    }
    SG_ASSIGN_OR_RETURN(const Series measured, Measure(steps));
    for (size_t i = 0; i < changed.size(); ++i) shifts.px[changed[i]] = measured[i];
    return changed;
  }

  absl::StatusOr<int> NeededStride() {
    const double least_px = std::max(kLeastMedianShiftMm * px_per_mm_, kLeastMedianShiftPx);
    for (int stride = 1; stride < frames(); stride *= 2) {
      SG_ASSIGN_OR_RETURN(const bool too_near,
                          HoldsForMost(stride, [&](double px) { return px < least_px; }));
      if (too_near) continue;
      SG_ASSIGN_OR_RETURN(Series near, OfPairs(stride, frames()));
      const double median = Quantile<double>(near, 0.5), grown = kLeastGrowth * median;
      if (median < least_px) continue;
      SG_ASSIGN_OR_RETURN(const bool grows, HoldsForMost(2 * stride, [&](double px) { return px >= grown; }));
      if (grows) return stride;
      SG_ASSIGN_OR_RETURN(Series far, OfPairs(2 * stride, frames()));
      if (far.size() < kLeastPairs || Quantile<double>(far, 0.5) >= grown) return stride;
    }
    return 1;
  }

 private:
  static constexpr int kFramesAtOnce = 64;

  struct KnownShifts {
    StridedShifts shifts;
    // They are known for the frames before this one.
    int end = 0;
  };

  // Those of one object, at least for the frames before `end`.
  absl::StatusOr<const StridedShifts*> Until(int stride, int end) {
    KnownShifts& known = known_[stride];
    known.shifts.steps.resize(frames());
    known.shifts.px.resize(frames(), kEmpty);
    if (known.end >= end) return &known.shifts;
    const auto choose = [&](int frame) { return chooser_.OneObject(frame, stride); };
    SG_RETURN_IF_ERROR(Replace(std::exchange(known.end, end), end, choose, known.shifts).status());
    return &known.shifts;
  }

  // Of the pairs before `end` that have both outlines, an empty shift counting as zero.
  absl::StatusOr<Series> OfPairs(int stride, int end) {
    SG_ASSIGN_OR_RETURN(const StridedShifts* shifts, Until(stride, end));
    Series of_pairs;
    for (int frame = 0; frame < end; ++frame) {
      if (shifts->steps[frame].exists())
        of_pairs.push_back(std::isnan(shifts->px[frame]) ? 0 : shifts->px[frame]);
    }
    return of_pairs;
  }

  // Whether it holds for more than half of the pairs, and so for their median. It measures only until that is
  // certain, which at a high frame rate spares nearly half of each stride that is too short.
  absl::StatusOr<bool> HoldsForMost(int stride, const std::function<bool(double)>& holds) {
    for (int end = 0;;) {
      SG_ASSIGN_OR_RETURN(const Series pairs, OfPairs(stride, end));
      const int most_pairs = static_cast<int>(pairs.size()) + frames() - end;
      const int lacking = most_pairs / 2 + 1 - static_cast<int>(std::ranges::count_if(pairs, holds));
      if (lacking <= 0 || end == frames()) return lacking <= 0;
      end = std::min(end + std::max(lacking, kFramesAtOnce), frames());
    }
  }

  const StepChooser& chooser_;
  double px_per_mm_;
  const MeasureShifts& measure_;
  std::map<int, KnownShifts> known_;
};

// Sorts the runs of empty speeds that have values on both sides into stalls and gaps.
void FindEmptyRuns(const std::vector<TimedStep>& steps, FrameIndex start, Speeds& speeds) {
  int last_value = -1;
  bool had_outlines = true;
  for (int frame = 0; frame < std::ssize(steps); ++frame) {
    if (std::isnan(speeds.um_per_sec[frame])) {
      had_outlines = had_outlines && steps[frame].exists();
      continue;
    }
    if (last_value >= 0 && frame > last_value + 1) {
      (had_outlines ? speeds.stalls : speeds.gaps).push_back({start + last_value + 1, start + frame - 1});
    }
    last_value = frame;
    had_outlines = true;
  }
}

double UmPerSec(const Calibration& calibration, double shift_px, double periods) {
  return shift_px * (1000 / *calibration.px_per_mm * *calibration.fps / periods);
}

// One for each of the track's points, and null where it has none. Those of specks are made in `of_specks`.
void AppendOutlines(const TrackContours& contours, std::deque<Outline>& of_specks,
                    std::vector<const Outline*>& outlines) {
  auto next = contours.outlines.begin();
  for (const ShortContour contour : contours.short_contours) {
    if (contour.too_long()) {
      outlines.push_back(next++->get());
    } else {
      std::optional<Outline> outline = contour.ToOutline();
      outlines.push_back(outline ? &of_specks.emplace_back(*std::move(outline)) : nullptr);
    }
  }
}

// The main front's track mostly repeats the steps that `known` has.
absl::Status MeasureTrackSpeeds(const Event& event, const EventShifts& shifts, const StridedShifts& known,
                                int stride, TrackedEvent& tracked) {
  constexpr size_t kStepsAtOnce = 1 << 16;
  const FrameClock clock = event.calibration.clock();
  std::vector<OutlineStep> steps;
  std::vector<TrackPoint*> points;
  std::vector<const Outline*> outlines;
  std::deque<Outline> of_specks;
  const auto set_speed = [&](TrackPoint& point, double px) {
    point.speed_um_per_sec =
        UmPerSec(event.calibration, px, clock.PeriodsAfter(point.frame - stride, stride));
  };
  for (size_t track = 0; track < tracked.lineage.tracks.size(); ++track) {
    const size_t first = outlines.size();
    AppendOutlines(tracked.contours[track], of_specks, outlines);
    for (size_t i = stride; first + i < outlines.size(); ++i) {
      TrackPoint& point = tracked.lineage.tracks[track].points[i];
      const OutlineStep step{outlines[first + i - stride], outlines[first + i]};
      if (const int frame = point.frame - event.frames.first; step == known.steps[frame].outlines) {
        set_speed(point, known.px[frame]);
      } else if (step.before != nullptr && step.now != nullptr) {
        steps.push_back(step);
        points.push_back(&point);
      }
    }
    if (outlines.size() < kStepsAtOnce && track + 1 < tracked.lineage.tracks.size()) continue;
    SG_ASSIGN_OR_RETURN(const Series measured, shifts.Measure(steps));
    for (size_t i = 0; i < measured.size(); ++i) set_speed(*points[i], measured[i]);
    steps.clear(), points.clear(), outlines.clear(), of_specks.clear();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Speeds> MeasureSpeeds(const Event& event, const v1::Settings& settings,
                                     std::span<const Fronts> fronts, std::span<const MaskFault> faults,
                                     TrackedEvent* tracks, const MeasureShifts& measure) {
  const Calibration& calibration = event.calibration;
  Speeds speeds{.um_per_sec = Series(fronts.size(), kEmpty)};
  if (!calibration.fps || !calibration.px_per_mm) return speeds;

  const StepChooser chooser(event, fronts, faults);
  EventShifts shifts(chooser, *calibration.px_per_mm, measure);
  SG_ASSIGN_OR_RETURN(speeds.needed_stride_frames, shifts.NeededStride());
  const bool as_desktop = settings.layout() == v1::LAYOUT_DESKTOP;
  speeds.stride_frames = as_desktop ? 1 : speeds.needed_stride_frames;
  SG_ASSIGN_OR_RETURN(StridedShifts chosen, shifts.At(speeds.stride_frames));
  if (as_desktop) {
    SG_ASSIGN_OR_RETURN(
        const std::vector<int> changed,
        shifts.Replace(0, shifts.frames(), [&](int frame) { return chooser.Largest(frame, 1); }, chosen));
    for (const int frame : changed) {
      if (!std::isnan(chosen.px[frame])) speeds.misleading.push_back(event.frames.first + frame);
    }
  }
  for (size_t i = 0; i < fronts.size(); ++i)
    speeds.um_per_sec[i] = UmPerSec(calibration, chosen.px[i], chosen.steps[i].periods);

  if (tracks != nullptr)
    SG_RETURN_IF_ERROR(MeasureTrackSpeeds(event, shifts, chosen, speeds.stride_frames, *tracks));
  FindEmptyRuns(chosen.steps, event.frames.first, speeds);
  return speeds;
}

void ApplyPolicies(const v1::Settings& settings, FrameIndex start, Speeds& speeds) {
  Series& values = speeds.um_per_sec;
  const auto fill = [&](FrameIndex first, int count, double value) {
    std::fill_n(&values[first - start], count, value);
  };
  const auto stop = [&](FrameRange run) {
    fill(run.first, static_cast<int>(values.size()) - (run.first - start), kEmpty);
  };
  const auto interpolate = [&](FrameRange run) {
    double* before = &values[run.first - start - 1];
    const int steps = run.size() + 1;
    for (int step = 1; step < steps; ++step)
      before[step] = std::lerp(*before, before[steps], double{1} * step / steps);
  };
  if (settings.stalls() == v1::STALL_POLICY_STOP && !speeds.stalls.empty()) {
    stop(speeds.stalls.front());
    speeds.gaps.clear();
    return;
  }
  for (const FrameRange run : speeds.stalls) {
    if (settings.stalls() == v1::STALL_POLICY_ZERO) fill(run.first, run.size(), 0);
    if (settings.stalls() == v1::STALL_POLICY_INTERPOLATE) interpolate(run);
  }
  for (const FrameRange run : speeds.gaps) {
    if (settings.gaps() == v1::GAP_POLICY_INTERPOLATE) interpolate(run);
    if (settings.gaps() == v1::GAP_POLICY_STOP) return stop(run);
  }
}

}  // namespace swellgrid
