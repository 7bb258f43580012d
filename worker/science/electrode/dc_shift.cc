#include "worker/science/electrode/dc_shift.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/results/thresholds.h"
#include "worker/science/electrode/trace_shifts.h"

namespace swellgrid {
namespace {

bool BeginsDuring(const TraceShift& shift, const NearbyEvent& event) {
  // A shift is halfway out a moment after it starts.
  constexpr double kGraceSec = 2;
  return shift.begin_sec >= event.start_sec && shift.begin_sec <= event.end_sec + kGraceSec;
}

bool UnderWayAtStart(const TraceShift& shift, const NearbyEvent& event) {
  return shift.begin_sec < event.start_sec && shift.begin_sec >= event.start_sec - kDcEarliestOnsetSec &&
         shift.end_sec >= event.start_sec;
}

// The shift most like a depolarization among those that the event could own and that have no owner yet, or
// -1.
int BestShiftFor(const NearbyEvent& event, const std::vector<TraceShift>& shifts,
                 const std::vector<int>& owners) {
  std::vector<int> candidates;
  double largest = 0;
  for (int i = 0; i < std::ssize(shifts); ++i) {
    if (owners[i] >= 0 || (!BeginsDuring(shifts[i], event) && !UnderWayAtStart(shifts[i], event))) continue;
    candidates.push_back(i);
    largest = std::max(largest, std::abs(shifts[i].amplitude));
  }
  const auto rank = [&](int i) {
    const TraceShift& shift = shifts[i];
    const double size = std::abs(shift.amplitude);
    return std::tuple(4 * size >= largest, shift.amplitude < 0, shift.recovers, 2 * size >= largest,
                      BeginsDuring(shift, event), -i);
  };
  return candidates.empty() ? -1 : std::ranges::max(candidates, {}, rank);
}

// For each shift, the place in `events` of its owner, or -1. Events choose in the order of their starts.
std::vector<int> OwnersOf(const std::vector<TraceShift>& shifts, const std::vector<NearbyEvent>& events) {
  std::vector<int> owners(shifts.size(), -1);
  for (int event = 0; event < std::ssize(events); ++event) {
    if (const int own = BestShiftFor(events[event], shifts, owners); own >= 0) owners[own] = event;
  }
  return owners;
}

// The trace from a little before the event or its shift until well after both.
void KeepForPlot(const SmoothTrace& trace, double event_sec, const TraceShift* own, DcShift& result) {
  constexpr double kBeforeSec = 30, kAfterSec = 120;
  const double from_sec = (own != nullptr ? std::min(own->begin_sec, 0.0) : 0) - kBeforeSec;
  const double to_sec = std::fmax(event_sec, own != nullptr ? own->recovery_sec : 0) + kAfterSec;
  for (int i = 0; i < trace.size(); ++i) {
    const double sec = trace.SecondsAt(i);
    if (sec < from_sec || sec > to_sec) continue;
    result.time_sec.push_back(sec);
    result.trace.push_back(trace.recorded[i] ? trace.smoothed[i] : kEmpty);
    if (own != nullptr)
      result.baseline.push_back(sec < own->baseline.foot_sec ? kEmpty : own->baseline.At(sec));
  }
}

std::string WhyNoShift(const SmoothTrace& trace, const NearbyEvent& event,
                       const std::vector<TraceShift>& shifts, const std::vector<int>& owners,
                       const std::vector<NearbyEvent>& events) {
  int recorded = 0;
  for (int i = 0; i < trace.size(); ++i)
    recorded += trace.recorded[i] && trace.SecondsAt(i) >= 0 && trace.SecondsAt(i) <= event.end_sec ? 1 : 0;
  if (recorded == 0) return "the trace has no samples during the event";
  for (size_t i = 0; i < shifts.size(); ++i) {
    if (shifts[i].end_sec < 0 || shifts[i].begin_sec > event.end_sec) continue;
    if (owners[i] >= 0)
      return fmt::format("the shift during the event belongs to \"{}\"", events[owners[i]].label);
    if (shifts[i].recovers)
      return fmt::format("the shift that is under way began {:.0f} s before the event", -shifts[i].begin_sec);
  }
  return "nothing during the event stands out from the trace's noise and drift";
}

}  // namespace

DcShift MeasureDcShift(const SmoothTrace& trace, double event_sec, std::span<const NearbyEvent> earlier) {
  const NearbyEvent event{.end_sec = event_sec};
  std::vector<NearbyEvent> events(earlier.begin(), earlier.end());
  events.push_back(event);
  std::ranges::sort(events, {}, [](const NearbyEvent& one) { return std::pair(one.start_sec, one.end_sec); });
  const std::vector<TraceShift> shifts = FindShifts(trace);
  const std::vector<int> owners = OwnersOf(shifts, events);
  const auto owned = std::ranges::find(owners, std::ssize(earlier));
  const TraceShift* own = owned == owners.end() ? nullptr : &shifts[owned - owners.begin()];

  DcShift result;
  KeepForPlot(trace, event_sec, own != nullptr && own->doubt.empty() ? own : nullptr, result);
  if (own == nullptr || !own->doubt.empty()) {
    result.why_empty = fmt::format(
        "no DC shift: {}", own == nullptr ? WhyNoShift(trace, event, shifts, owners, events) : own->doubt);
    return result;
  }
  result.amplitude = own->amplitude;
  result.onset_sec = own->onset_sec;
  result.recovery_sec = own->recovery_sec;
  if (std::isnan(result.recovery_sec))
    result.why_empty = "no DC shift duration: the trace does not show it recover by half";
  if (std::isnan(result.onset_sec))
    result.why_empty = "no DC shift delay or duration: the trace does not show its onset";
  return result;
}

absl::StatusOr<DcShift> MeasureDcShift(const Trace& trace, double offset_sec, const Event& event,
                                       std::span<const NearbyEvent> earlier) {
  constexpr double kMostBins = 40'000;
  DcShift result{.why_empty = "no DC shift: there is no frame rate to place the event on the trace"};
  if (event.calibration.fps) {
    const FrameClock clock = event.calibration.clock();
    const double event_sec = clock.Duration(event.frames), whole_sec = kDcBeforeSec + event_sec + kDcAfterSec;
    const int count = std::min(std::ceil(kDcBinsPerSec * whole_sec), kMostBins);
    const double per_sec = std::min(kDcBinsPerSec, kMostBins / whole_sec);
    SG_ASSIGN_OR_RETURN(
        const std::vector<TraceBin> bins,
        trace.Bins(0, count, per_sec, clock.Seconds(event.frames.first) + offset_sec - kDcBeforeSec));
    Series values;
    values.reserve(bins.size());
    for (const TraceBin& bin : bins) values.push_back(bin.mean);
    result =
        MeasureDcShift(SmoothTrace(0.5 / per_sec - kDcBeforeSec, 1 / per_sec, values), event_sec, earlier);
  }
  result.channel = trace.channel_name();
  result.unit = trace.unit();
  return result;
}

}  // namespace swellgrid
