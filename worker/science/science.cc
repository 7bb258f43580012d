#include "worker/science/science.h"

#include <algorithm>
#include <deque>

#include "core/base/pinned_file.h"
#include "core/outputs/overrides.h"
#include "core/results/regions.h"
#include "core/results/signal_frames.h"
#include "worker/science/electrode/dc_shift.h"
#include "worker/science/masks/arrivals.h"
#include "worker/science/masks/wave_spread.h"
#include "worker/science/places/region_meter.h"
#include "worker/science/places/wave_timing.h"
#include "worker/science/signal/wave_signal.h"

namespace swellgrid {
namespace {

// Reads on past the event in ever longer stretches, until the film has shown the recovery or never will.
absl::StatusOr<WaveSignal> ReadSignal(const WaveEvidence& evidence, const SignalMeter& meter) {
  constexpr double kFirstStretchSec = 30, kGrowth = 3;
  const auto seconds_of = [&](FrameIndex frame) { return SignalSecondsOf(evidence.event, frame); };
  const double end_sec = seconds_of(evidence.event.frames.last);
  std::span<const FrameIndex> unread =
      !meter.arrival_sec().empty() ? evidence.extra_frames : std::span<FrameIndex>();
  for (double stretch_sec = kFirstStretchSec, wanted_sec = HUGE_VAL;; stretch_sec *= kGrowth) {
    const double until_sec = std::min(end_sec + stretch_sec, wanted_sec);
    // With the first frame past that time, so that the time itself is covered.
    const auto past =
        std::ranges::find_if(unread, [&](FrameIndex frame) { return seconds_of(frame) >= until_sec; });
    const std::span<const FrameIndex> frames =
        unread.first(std::min<size_t>(past - unread.begin() + 1, unread.size()));
    SG_RETURN_IF_ERROR(evidence.read(
        frames, [&](FrameIndex frame, FrameView pixels) { evidence.light.Add(frame, pixels); }));
    unread = unread.subspan(frames.size());
    SG_ASSIGN_OR_RETURN(CourseFit fit, meter.Measure(WellLitFrames(evidence.event, evidence.light)));
    // A second round for the same crossing would only refine it.
    if (unread.empty() || fit.wants_until_sec <= seconds_of(frames.back()) ||
        (until_sec == wanted_sec && std::isfinite(fit.wants_until_sec)))
      return std::move(fit.signal);
    wanted_sec = fit.wants_until_sec;
  }
}

// A region may recover later than the wave as a whole, so all the frames are read, the event's own again.
absl::Status MeasureRegions(const WaveEvidence& evidence, const ArrivalMap& map, Findings& findings) {
  constexpr double kShownAfterRecoverySec = 30;
  const Event& event = evidence.event;
  SG_ASSIGN_OR_RETURN(const std::vector<FijiRoi> regions, RegionsOf(evidence.settings));
  std::deque<RegionMeter> meters;
  for (const FijiRoi& region : regions) meters.emplace_back(region, map);
  std::vector<FrameIndex> frames = OwnSignalFrames(event);
  frames.insert(frames.end(), evidence.extra_frames.begin(), evidence.extra_frames.end());
  LightSamples light(evidence.light.patches());
  SG_RETURN_IF_ERROR(evidence.read(frames, [&](FrameIndex frame, FrameView pixels) {
    light.Add(frame, pixels);
    for (RegionMeter& meter : meters) meter.Add(frame, pixels);
  }));
  frames = WellLitFrames(event, light);
  double until_sec = SignalSecondsOf(event, event.frames.last);
  for (const RegionMeter& meter : meters) {
    SG_ASSIGN_OR_RETURN(findings.regions.emplace_back(),
                        meter.Measure(event, *findings.spread, frames, until_sec));
  }
  std::erase_if(frames, [&](FrameIndex frame) {
    return SignalSecondsOf(event, frame) > until_sec + kShownAfterRecoverySec;
  });
  for (RegionFindings& region : findings.regions) region.change.resize(frames.size());
  findings.region_frames = std::move(frames);
  return absl::OkStatus();
}

}  // namespace

double WorkingScale(const Event& event, Size frame) {
  constexpr double kUsualFieldMm = 8;
  return event.calibration.px_per_mm.value_or(std::max(frame.height, frame.width) / kUsualFieldMm);
}

absl::Status MeasureWave(const WaveEvidence& evidence, Measurements& measurements, Findings& findings) {
  const Event& event = evidence.event;
  const Size size = evidence.masks.size();
  const double px_per_mm = WorkingScale(event, size);
  if (measurements.has_masks) {
    measurements.arrival_frame = FindArrivals({evidence.masks, measurements.mask_faults, evidence.roi,
                                               event.calibration.fps.value_or(1), px_per_mm});
  }
  const FrameClock clock = event.calibration.clock();
  Series times(event.frames.size());
  for (int i = 0; i < event.frames.size(); ++i) times[i] = clock.PeriodsAfter(event.frames.first, i);
  const ArrivalMap map(size, measurements.arrival_frame, times, px_per_mm);
  findings.spread = MeasureSpread(map);
  findings.timing = MeasureTiming(event, evidence.settings, map);
  constexpr size_t kLeastPlaces = 5;
  SG_ASSIGN_OR_RETURN(findings.signal, ReadSignal(evidence, SignalMeter(event, map, *findings.spread,
                                                                        evidence.light, kLeastPlaces)));
  return evidence.settings.regions().empty() ? absl::OkStatus() : MeasureRegions(evidence, map, findings);
}

absl::StatusOr<DcShift> MeasureTrace(FileSystem& files, const v1::Job& job, const Project& project,
                                     const Event& event) {
  const v1::SourceFile& pinned = job.trace();
  SG_RETURN_IF_ERROR(CheckUnchanged(files, pinned));
  const TraceChoice choice = TraceChoiceOf(project, job.settings());
  SG_ASSIGN_OR_RETURN(const auto trace, Trace::Open(files, pinned.path(), choice.channel));
  std::vector<NearbyEvent> earlier;
  for (const v1::EarlierEvent& other : job.earlier_events())
    earlier.push_back({other.label(), other.start_sec(), other.end_sec()});
  return MeasureDcShift(*trace, choice.offset_sec, event, earlier);
}

}  // namespace swellgrid
