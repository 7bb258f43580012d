#include "core/results/figure_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/project/python_json.h"
#include "core/project/writing/project_builder.h"
#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

using enum Figure::Summary;
using enum Figure::Rank;

constexpr Figure::Unit kNoUnit, kMmPerMin{"mm/min"}, kUmPerSec{"µm/s", "um/sec"}, kMm2{"mm²", "mm^2"};
constexpr Figure::Unit kSeconds{"s", "sec"}, kDegrees{"°", "deg"}, kPixels{"px"}, kPercent{"%"};

// A row's value, as an expression of the Metrics `m` and the Findings `f`.
#define SG_FIGURE(...) \
  []([[maybe_unused]] const Metrics& m, [[maybe_unused]] const Findings& f) -> Cell { return __VA_ARGS__; }

Cell OriginCoordinate(const WaveSpread& spread, float Point::* coordinate) {
  return spread.origins.empty() ? kEmpty : std::round(spread.origins[0].*coordinate * 100.0) / 100;
}

// Empty unless there is a trace, and it is a voltage.
Cell ShiftInMillivolts(const std::optional<DcShift>& shift) {
  for (const auto& [unit, millivolts] : {std::pair{"V", 1e3}, {"mV", 1.0}, {"uV", 1e-3}, {"µV", 1e-3}}) {
    if (shift && shift->unit == unit) return shift->amplitude * millivolts;
  }
  return {};
}

// What the search for waves noted of an event. Null for one that was marked in the desktop.
Json SearchNote(const Event& event) { return event.flags ? Member(*event.flags, kFoundFlag) : Json(); }

Cell WhyEmpty(const Metrics& metrics, const Findings& findings) {
  std::vector<std::string> reasons = findings.spread->why_empty;
  reasons.insert(reasons.end(), findings.signal.why_empty.begin(), findings.signal.why_empty.end());
  reasons.insert(reasons.end(), findings.timing.why_empty.begin(), findings.timing.why_empty.end());
  if (!metrics.event.calibration.fps) reasons.emplace_back("no speeds or times: there is no frame rate");
  if (!metrics.event.calibration.px_per_mm) reasons.emplace_back("no speeds or area: there is no scale");
  if (findings.dc_shift && !findings.dc_shift->why_empty.empty())
    reasons.push_back(findings.dc_shift->why_empty);
  return reasons.empty() ? Cell() : fmt::format("{}", fmt::join(reasons, "; "));
}

std::vector<Figure> ArrivalFigures() {
  return {
      {"wave_speed_mm_per_min", "Wave speed", kMmPerMin, kWithArrival, kHeadline,
       SG_FIGURE(m.MmPerMin(f.spread->speed.median)),
       "Planes were fitted by least squares to square tiles of the arrival map, <wave_tile_px pixel> wide, "
       "leaving out the first mask. Where masks were missing, or the wave lasted only a few frames, the "
       "gradient was taken straight across each advance of the front. Wave speed was the reciprocal of the "
       "median magnitude of these gradients, v = 1 / median |∇t|."},
      {"wave_speed_q1_mm_per_min", "Wave speed, lower quartile", kMmPerMin, kWithArrival, kDetail,
       SG_FIGURE(m.MmPerMin(f.spread->speed.q1))},
      {"wave_speed_q3_mm_per_min", "Wave speed, upper quartile", kMmPerMin, kWithArrival, kDetail,
       SG_FIGURE(m.MmPerMin(f.spread->speed.q3))},
      {"wave_tile_px", "Tile", kPixels, kWithArrival, kUnlisted,
       SG_FIGURE(f.spread->tile_px ? Cell(int64_t{*f.spread->tile_px}) : Cell())},
      {"origin_x_px", "Origin x", kPixels, kWithArrival, kDetail,
       SG_FIGURE(OriginCoordinate(*f.spread, &Point::x)),
       "The origin was the median position of the earliest pixels."},
      {"origin_y_px", "Origin y", kPixels, kWithArrival, kDetail,
       SG_FIGURE(OriginCoordinate(*f.spread, &Point::y))},
      {"origin_count", "Separate origins", kNoUnit, kWithArrival, kHeadline,
       SG_FIGURE(f.spread->origins.empty() ? Cell() : Cell(std::ssize(f.spread->origins)))},
      // The mean of angles means nothing, so it is no headline.
      {"direction_deg", "Direction", kDegrees, kWithArrival, kProminent, SG_FIGURE(f.spread->direction_deg),
       fmt::format(
           "Direction was that of the mean unit gradient of the arrival map, reported where its length "
           "(the coherence) was at least {}.",
           kLeastCoherence)},
      {"direction_coherence", "Direction coherence", kNoUnit, kWithArrival, kDetail,
       SG_FIGURE(f.spread->coherence)},
      {"recruited_area_mm2", "Recruited area", kMm2, kWithArrival, kHeadline,
       SG_FIGURE(m.measured.has_masks ? m.Mm2(f.spread->recruited_px) : kEmpty),
       "Recruited area counted the pixels that had an arrival time."},
      {"time_to_half_area_sec", "Time to half the recruited area", kSeconds, kWithArrival, kHeadline,
       SG_FIGURE(f.spread->periods_to_half / m.fps())},
      {"latency_sec", "Latency", kSeconds, kWithArrival, kHeadline, SG_FIGURE(f.timing.latency_sec),
       "Latency ran from the last stimulus to the first frame that showed the wave."},
      {"electrode_arrival_sec", "Arrival at the electrode", kSeconds, kWithArrival, kDetail,
       SG_FIGURE(f.timing.electrode_arrival_sec),
       "Where the electrode's position was given, the delay of the DC shift was counted from the wave's "
       "arrival there."},
  };
}

// The signal counts frames where there is no frame rate.
Cell SignalSeconds(const Metrics& metrics, double sec) {
  return metrics.event.calibration.fps ? sec : kEmpty;
}

std::vector<Figure> SignalFigures() {
  return {
      {"wave_amplitude", "Wave amplitude, ΔI/I₀", kNoUnit, kWithArrival, kHeadline,
       SG_FIGURE(f.signal.amplitude),
       fmt::format(
           "Light was sampled in patches of up to {} mm across the recruited area, each aligned on its own "
           "arrival time. Wave amplitude was the median over the patches of ΔI/I₀ at the peak of the leading "
           "phase, with I₀ the patch's own median over about {} s or more just before the front, less any "
           "steady trend from before it.",
           kSignalPatchMm, kSignalBaselineSec)},
      {"wave_duration_sec", "Wave duration", kSeconds, kWithArrival, kHeadline,
       SG_FIGURE(SignalSeconds(m, f.signal.duration_sec)),
       "Wave duration was the width of the patches' mean time course at half its peak, after any steady "
       "trend from before the front was subtracted."},
      {"wave_rise_sec", "Wave rise", kSeconds, kWithArrival, kHeadline,
       SG_FIGURE(SignalSeconds(m, f.signal.rise_sec)),
       fmt::format("Rise time ran from {:.0f}% to {:.0f}% of the mean time course's peak, less the blur of "
                   "the frame interval (subtracted in quadrature).",
                   100 * kSignalLowShare, 100 * kSignalHighShare)},
      {"wave_recovery_sec", "Wave recovery", kSeconds, kWithArrival, kHeadline,
       SG_FIGURE(SignalSeconds(m, f.signal.recovery_sec)),
       fmt::format("Recovery time ran from {:.0f}% back to {:.0f}% of that peak, with the same correction.",
                   100 * kSignalHighShare, 100 * kSignalLowShare)},
  };
}

std::vector<Figure> PerFrameFigures() {
  return {
      {"max_area_mm2", "Peak area", kMm2, kAsDesktop, kColumn, SG_FIGURE(MaxOf(m.area_mm2))},
      {"max_relative_area_pct", "Peak relative area", kPercent, kAsDesktop, kColumn,
       SG_FIGURE(MaxOf(m.relative_area_pct))},
      {"overall_avg_speed_um_per_sec", "Contour speed", kUmPerSec, kAsDesktop, kHeadline,
       SG_FIGURE(MeanOf(m.speed_um_per_sec)),
       fmt::format(
           "Contour speed was the mean distance per unit time between the smoothed outlines of the largest "
           "object in masks "
           "<speed_stride_frames frame> apart, over the points that advanced by more than {} mm; steps "
           "without such an advance were <stalls>, and steps without an outline, or across a merge, were "
           "<gaps>.",
           kMinShiftMm)},
      {"overall_max_speed_um_per_sec", "Peak contour speed", kUmPerSec, kAsDesktop, kColumn,
       SG_FIGURE(MaxOf(m.speed_um_per_sec))},
      {"max_delta_i_over_baseline_i", "Peak ΔI/I₀ of the whole ROI's mean", kNoUnit, kAsDesktop, kColumn,
       SG_FIGURE(MaxOf(m.delta_i_over_baseline_i)),
       "The ROI's change in intensity was ΔI/I₀ = (I − I₀) / I₀, with I the mean of the ROI and I₀ its mean "
       "over "
       "the "
       "<baseline_frames frame> before the event; colour frames, if any, were reduced to <channel>."},
  };
}

std::vector<Figure> TraceFigures() {
  return {
      {"dc_channel", "DC channel", kNoUnit, kWithTrace, kUnlisted, SG_FIGURE(f.dc_shift->channel)},
      {"dc_shift_amplitude_mv",
       "DC shift",
       {"mV"},
       kNever,
       kHeadline,
       SG_FIGURE(ShiftInMillivolts(f.dc_shift))},
      {"dc_shift_amplitude", "DC shift amplitude", kNoUnit, kWithTrace, kColumn,
       SG_FIGURE(f.dc_shift->amplitude),
       fmt::format("The DC trace was averaged in bins of {} s and smoothed by a running median of {} s; "
                   "deflections of up to {} s "
                   "were removed as artefacts. Shifts began at edges of over {} standard deviations of the "
                   "quiet trace, and each was "
                   "given to at most one event: one during which it began, or one that started while it was "
                   "under way, within {} s "
                   "of its onset. Its amplitude was its largest departure from the level just before it, "
                   "continued with the drift "
                   "outside all shifts and the fading of the shift before. Its duration was its width at "
                   "half that amplitude, and its "
                   "delay ran from the event's first frame to the first half-amplitude crossing.",
                   1 / kDcBinsPerSec, kDcSmoothingSec, kDcArtefactSec, kDcLeastEdge, kDcEarliestOnsetSec)},
      {"dc_shift_unit", "DC shift unit", kNoUnit, kWithTrace, kColumn, SG_FIGURE(f.dc_shift->unit)},
      {"dc_shift_duration_sec", "DC shift duration", kSeconds, kWithTrace, kHeadline,
       SG_FIGURE(f.dc_shift->recovery_sec - f.dc_shift->onset_sec)},
      {"dc_shift_delay_sec", "DC shift delay", kSeconds, kWithTrace, kHeadline,
       SG_FIGURE(f.dc_shift->onset_sec - (f.timing.has_electrode ? f.timing.electrode_arrival_sec : 0))},
  };
}

// When the event was, and what it was measured with.
std::vector<Figure> ContextFigures() {
  return {
      {"event_start_time_sec", "Start", kSeconds, kAsDesktop, kColumn,
       SG_FIGURE(m.clock.Seconds(m.event.frames.first))},
      {"duration_sec", "Duration", kSeconds, kNever, kColumn, SG_FIGURE(m.clock.Duration(m.event.frames))},
      {"frames_per_sec", "Frame rate", {"frames/s"}, kAsDesktop, kDetail, SG_FIGURE(m.fps())},
      {"scale_px_per_mm", "Scale", {"px/mm"}, kAsDesktop, kDetail, SG_FIGURE(m.px_per_mm())},
      {"roi_pixels", "ROI", kPixels, kAsDesktop, kColumn, SG_FIGURE(m.measured.roi_px.value_or(0))},
      {"baseline_frames",
       "Baseline",
       {"frames"},
       kNever,
       kColumn,
       SG_FIGURE(int64_t{m.event.baseline.size()})},
      {"speed_stride_frames",
       "Speed stride",
       {"frames"},
       kAsDesktop,
       kColumn,
       SG_FIGURE(std::isnan(m.fps() * m.px_per_mm()) ? Cell()
                                                     : Cell(int64_t{m.measured.speeds.stride_frames}))},
      {"segmented_by", "Segmented by", kNoUnit, kNever, kDetail,
       SG_FIGURE(SearchNote(m.event).is_null() ? "Swell" : kSegmentedBySearch)},
      {"confidence", "Confidence", kNoUnit, kNever, kProminent,
       SG_FIGURE(AsNumber(Member(SearchNote(m.event), "confidence")).value_or(kEmpty))},
      {"why_empty", "Why figures are empty", kNoUnit, kWithArrival, kColumn, WhyEmpty},
  };
}

#undef SG_FIGURE

std::string LabelWithUnit(std::string_view label, std::string_view unit) {
  return unit.empty() ? std::string(label) : fmt::format("{} ({})", label, unit);
}

}  // namespace

std::string Figure::Heading() const { return LabelWithUnit(label, unit.symbol); }
std::string Figure::AsciiHeading() const { return LabelWithUnit(label, unit.ascii); }

bool Figure::AppliesTo(const Findings& findings) const {
  return summary == kAsDesktop || (findings.spread && (summary != kWithTrace || findings.dc_shift));
}

std::span<const Figure> FigureTable() {
  static const std::vector<Figure> kTable = [] {
    std::vector<Figure> table;
    for (const std::vector<Figure>& part :
         {ArrivalFigures(), SignalFigures(), PerFrameFigures(), TraceFigures(), ContextFigures()})
      table.insert(table.end(), part.begin(), part.end());
    return table;
  }();
  return kTable;
}

const Figure* FigureNamed(std::string_view key) {
  const std::span<const Figure> table = FigureTable();
  const auto found =
      std::find_if(table.begin(), table.end(), [key](const Figure& figure) { return figure.key == key; });
  return found == table.end() ? nullptr : &*found;
}

}  // namespace swellgrid
