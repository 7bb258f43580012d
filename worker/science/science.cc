#include "worker/science/science.h"

#include <algorithm>

#include "core/base/pinned_file.h"
#include "core/outputs/overrides.h"
#include "worker/science/electrode/dc_shift.h"
#include "worker/science/masks/arrivals.h"
#include "worker/science/masks/wave_spread.h"
#include "worker/science/signal/wave_signal.h"

namespace swellgrid {
namespace {

// Reads on past the event in ever longer stretches, until the film has shown the recovery or never will.
absl::StatusOr<WaveSignal> ReadSignal(const WaveEvidence& evidence, const SignalMeter& meter) {
  constexpr double kFirstStretchSec = 30, kGrowth = 3;
  const double end_sec = meter.SecondsOf(evidence.event.frames.last);
  std::span<const FrameIndex> unread = meter.has_places() ? evidence.extra_frames : std::span<FrameIndex>();
  for (double stretch_sec = kFirstStretchSec, wanted_sec = HUGE_VAL;; stretch_sec *= kGrowth) {
    const double until_sec = std::min(end_sec + stretch_sec, wanted_sec);
    // With the first frame past that time, so that the time itself is covered.
    const auto past =
        std::ranges::find_if(unread, [&](FrameIndex frame) { return meter.SecondsOf(frame) >= until_sec; });
    const std::span<const FrameIndex> frames =
        unread.first(std::min<size_t>(past - unread.begin() + 1, unread.size()));
    SG_RETURN_IF_ERROR(evidence.sample(frames));
    unread = unread.subspan(frames.size());
    CourseFit fit = meter.Measure();
    // A second round for the same crossing would only refine it.
    if (unread.empty() || fit.wants_until_sec <= meter.SecondsOf(frames.back()) ||
        (until_sec == wanted_sec && std::isfinite(fit.wants_until_sec)))
      return std::move(fit.signal);
    wanted_sec = fit.wants_until_sec;
  }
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
  SG_ASSIGN_OR_RETURN(findings.signal,
                      ReadSignal(evidence, SignalMeter(event, map, *findings.spread, evidence.light)));
  return absl::OkStatus();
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
