#include "worker/measure/speed.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "worker/measure/quantile.h"

namespace swellgrid {
namespace {

// A stride serves when its median shift is at least this, and grows by this factor at twice the stride.
constexpr double kLeastMedianShiftMm = 0.025;
constexpr double kLeastMedianShiftPx = 1.5;
constexpr double kLeastGrowth = 1.2;
constexpr size_t kLeastPairs = 3;

// The event's shifts at any stride, each measured once.
class EventShifts {
 public:
  EventShifts(std::span<const OutlineRef> outlines, double px_per_mm, const MeasureShifts& measure)
      : outlines_(outlines), px_per_mm_(px_per_mm), measure_(measure) {}

  int frames() const { return static_cast<int>(outlines_.size()); }
  bool HasBoth(int frame, int stride) const {
    return frame >= stride && outlines_[frame] && outlines_[frame - stride];
  }
  OutlineStep Step(int frame, int stride) const {
    return {outlines_[frame - stride].get(), outlines_[frame].get()};
  }
  absl::StatusOr<Series> Measure(std::span<const OutlineStep> steps) const {
    return measure_(steps, kMinShiftMm * px_per_mm_);
  }

  // By frame.
  absl::StatusOr<Series> At(int stride) {
    if (const auto known = known_.find(stride); known != known_.end()) return known->second;
    std::vector<OutlineStep> steps;
    for (int frame = 0; frame < frames(); ++frame) {
      if (HasBoth(frame, stride)) steps.push_back(Step(frame, stride));
    }
    SG_ASSIGN_OR_RETURN(const Series measured, Measure(steps));
    Series shifts(frames(), kEmpty);
    for (int frame = 0, step = 0; frame < frames(); ++frame) {
      if (HasBoth(frame, stride)) shifts[frame] = measured[step++];
    }
    return known_[stride] = shifts;
  }

  absl::StatusOr<int> NeededStride() {
    for (int stride = 1; stride < frames(); stride *= 2) {
      SG_ASSIGN_OR_RETURN(Series near, OfPairs(stride));
      if (near.empty()) continue;
      const double median = Quantile<double>(near, 0.5);
      if (median < kLeastMedianShiftMm * px_per_mm_ || median < kLeastMedianShiftPx) continue;
      SG_ASSIGN_OR_RETURN(Series far, OfPairs(2 * stride));
      if (far.size() < kLeastPairs || Quantile<double>(far, 0.5) >= kLeastGrowth * median) return stride;
    }
    return 1;
  }

 private:
  // Of the pairs that have both outlines, an empty shift counting as zero.
  absl::StatusOr<Series> OfPairs(int stride) {
    SG_ASSIGN_OR_RETURN(const Series shifts, At(stride));
    Series of_pairs;
    for (int frame = 0; frame < frames(); ++frame) {
      if (HasBoth(frame, stride)) of_pairs.push_back(std::isnan(shifts[frame]) ? 0 : shifts[frame]);
    }
    return of_pairs;
  }

  std::span<const OutlineRef> outlines_;
  double px_per_mm_;
  const MeasureShifts& measure_;
  std::map<int, Series> known_;
};

// Sorts the runs of empty speeds that have values on both sides into stalls and gaps.
void FindEmptyRuns(const EventShifts& shifts, FrameIndex start, Speeds& speeds) {
  int last_value = -1;
  bool had_outlines = true;
  for (int frame = 0; frame < shifts.frames(); ++frame) {
    if (std::isnan(speeds.um_per_sec[frame])) {
      had_outlines = had_outlines && shifts.HasBoth(frame, speeds.stride_frames);
      continue;
    }
    if (last_value >= 0 && frame > last_value + 1) {
      (had_outlines ? speeds.stalls : speeds.gaps).push_back({start + last_value + 1, start + frame - 1});
    }
    last_value = frame;
    had_outlines = true;
  }
}

// The main front's track mostly repeats `event_speeds`.
absl::Status MeasureTrackSpeeds(const EventShifts& shifts, FrameIndex start, const Speeds& event_speeds,
                                double um_per_sec_per_px, TrackedEvent& tracked) {
  const int stride = event_speeds.stride_frames;
  std::vector<OutlineStep> steps;
  std::vector<double*> speeds;
  for (size_t track = 0; track < tracked.lineage.tracks.size(); ++track) {
    const std::vector<TrackedShape>& shapes = tracked.shapes[track];
    for (size_t i = stride; i < shapes.size(); ++i) {
      TrackPoint& point = tracked.lineage.tracks[track].points[i];
      const OutlineStep step{shapes[i - stride].outline.get(), shapes[i].outline.get()};
      if (step == shifts.Step(point.frame - start, stride)) {
        point.speed_um_per_sec = event_speeds.um_per_sec[point.frame - start];
      } else if (step.before != nullptr && step.now != nullptr) {
        steps.push_back(step);
        speeds.push_back(&point.speed_um_per_sec);
      }
    }
  }
  SG_ASSIGN_OR_RETURN(const Series measured, shifts.Measure(steps));
  for (size_t i = 0; i < measured.size(); ++i) *speeds[i] = measured[i] * um_per_sec_per_px;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Speeds> MeasureSpeeds(const Event& event, const v1::Settings& settings,
                                     std::span<const OutlineRef> outlines, TrackedEvent* tracks,
                                     const MeasureShifts& measure) {
  const Calibration& calibration = event.calibration;
  Speeds speeds{.um_per_sec = Series(outlines.size(), kEmpty)};
  if (!calibration.fps || !calibration.px_per_mm) return speeds;

  EventShifts shifts(outlines, *calibration.px_per_mm, measure);
  SG_ASSIGN_OR_RETURN(speeds.needed_stride_frames, shifts.NeededStride());
  speeds.stride_frames = settings.layout() == v1::LAYOUT_DESKTOP ? 1 : speeds.needed_stride_frames;
  const double um_per_sec_per_px = 1000 / *calibration.px_per_mm * *calibration.fps / speeds.stride_frames;
  SG_ASSIGN_OR_RETURN(speeds.um_per_sec, shifts.At(speeds.stride_frames));
  for (double& speed : speeds.um_per_sec) speed *= um_per_sec_per_px;

  const FrameIndex start = event.frames.first;
  if (tracks != nullptr)
    SG_RETURN_IF_ERROR(MeasureTrackSpeeds(shifts, start, speeds, um_per_sec_per_px, *tracks));
  FindEmptyRuns(shifts, start, speeds);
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
