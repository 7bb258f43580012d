#include "core/outputs/event/metric_plots.h"

#include <algorithm>
#include <cmath>

#include "core/draw/map_figure.h"

namespace swellgrid {
namespace {

constexpr Colour kBaselineTint = 0xECECF4, kStallTint = 0xFDEBC8, kGapTint = 0xF9DADA;

Curve CurveFrom(const Event& event, FrameIndex first, const Series& values) {
  Curve curve{.y = values};
  for (int i = 0; i < std::ssize(values); ++i) curve.x.push_back(ClockAt(event, first + i));
  return curve;
}

Band BandOver(const Event& event, FrameRange frames, Colour tint, std::string label) {
  return {(ClockAt(event, frames.first - 1) + ClockAt(event, frames.first)) / 2,
          (ClockAt(event, frames.last) + ClockAt(event, frames.last + 1)) / 2, tint, std::move(label)};
}

Plot PlotOf(const Event& event, std::string_view subject, std::vector<Panel> panels) {
  return {.title = TitleOf(subject, event), .x_label = ClockLabel(event), .panels = std::move(panels)};
}

Panel EventPanel(const Event& event, std::string label, const Series& values) {
  return {std::move(label), {CurveFrom(event, event.frames.first, values)}};
}

Panel IntensityPanel(const Metrics& metrics) {
  const Event& event = metrics.event;
  return {"Mean of the ROI, ΔI / I₀",
          {CurveFrom(event, event.baseline_and_frames().first, metrics.delta_i_over_baseline_i)}};
}

std::vector<const Track*> LargestTracks(const Lineage& lineage, size_t most) {
  std::vector<std::pair<int64_t, const Track*>> by_area;
  for (const Track& track : lineage.tracks) {
    int64_t peak_px = 0;
    for (const TrackPoint& point : track.points) peak_px = std::max<int64_t>(peak_px, point.area_px);
    by_area.emplace_back(-peak_px, &track);
  }
  std::sort(by_area.begin(), by_area.end());
  std::vector<const Track*> largest;
  for (size_t i = 0; i < std::min(most, by_area.size()); ++i) largest.push_back(by_area[i].second);
  return largest;
}

}  // namespace

Plot SpeedPlot(const Metrics& metrics) {
  const Event& event = metrics.event;
  Plot plot = PlotOf(event, "Propagation speed",
                     {EventPanel(event, "Contour speed (µm/s)", metrics.speed_um_per_sec)});
  for (const FrameRange run : metrics.measured.speeds.gaps)
    plot.bands.push_back(BandOver(event, run, kGapTint, "gap"));
  for (const FrameRange run : metrics.measured.speeds.stalls)
    plot.bands.push_back(BandOver(event, run, kStallTint, "stall"));
  return plot;
}

Plot AreaPlot(const Metrics& metrics) {
  return PlotOf(metrics.event, "Area recruited", {AreaPanel(metrics)});
}

Plot RelativeAreaPlot(const Metrics& metrics) {
  const std::string label = metrics.measured.roi_px ? "Area (% of ROI)" : "Area (% of frame)";
  return PlotOf(metrics.event, "Relative area recruited",
                {EventPanel(metrics.event, label, metrics.relative_area_pct)});
}

Plot IntensityPlot(const Metrics& metrics) {
  Plot plot = PlotOf(metrics.event, "Intensity change", {IntensityPanel(metrics)});
  plot.bands = {BandOver(metrics.event, metrics.event.baseline, kBaselineTint, "baseline")};
  return plot;
}

Plot LineagePlot(const Metrics& metrics) {
  constexpr size_t kMostTracks = 10;
  const Event& event = metrics.event;
  const Lineage& lineage = *metrics.measured.lineage;
  const std::vector<const Track*> shown = LargestTracks(lineage, kMostTracks);
  Panel panel{.y_label = "Area of the track (mm²)"};
  for (const Track* track : shown) {
    for (const Track* child : shown) {
      if (!std::binary_search(track->child_ids.begin(), track->child_ids.end(), child->id)) continue;
      const TrackPoint &from = track->points.back(), &to = child->points.front();
      panel.curves.push_back({.x = {ClockAt(event, from.frame), ClockAt(event, to.frame)},
                              .y = {metrics.Mm2(from.area_px), metrics.Mm2(to.area_px)},
                              .colour = Grey(150),
                              .guide = true});
    }
    Series areas;
    for (const TrackPoint& point : track->points) areas.push_back(metrics.Mm2(point.area_px));
    Curve& curve = panel.curves.emplace_back(CurveFrom(event, track->points.front().frame, areas));
    curve.colour = DistinctColour(track->id);
    curve.label = std::to_string(track->id);
  }
  const std::string subject =
      shown.size() == lineage.tracks.size()
          ? "Tracks and their merges"
          : fmt::format("The {} largest of {} tracks and their merges", shown.size(), lineage.tracks.size());
  return PlotOf(event, subject, {panel});
}

Plot TimeCoursePlot(const Metrics& metrics, const WaveSignal& signal) {
  Plot plot{.title = TitleOf(fmt::format("Time course of the wave, {:+.3g}%", 100 * signal.amplitude),
                             metrics.event),
            .x_label = "Time from the wave's arrival at each place (s)",
            .panels = {{"ΔI / I₀", {{.x = signal.time_sec, .y = signal.change}}}}};
  if (std::isfinite(signal.duration_sec))
    plot.bands = {
        {signal.onset_sec, signal.onset_sec + signal.duration_sec, kStallTint, "past half amplitude"}};
  return plot;
}

Panel AreaPanel(const Metrics& metrics) {
  return metrics.event.calibration.px_per_mm ? EventPanel(metrics.event, "Area (mm²)", metrics.area_mm2)
                                             : EventPanel(metrics.event, "Area (px)", metrics.area_px);
}

Panel TracePanel(const Metrics& metrics, const DcShift& shift) {
  // The trace was read far past the event in case the shift lasted; what follows its recovery is not shown.
  const double event_sec = ClockAt(metrics.event, metrics.event.frames.last + 1);
  const double width_sec = shift.recovery_sec - shift.onset_sec;
  const double end_sec =
      std::isfinite(width_sec) ? std::max(event_sec, shift.recovery_sec + width_sec / 2) : HUGE_VAL;
  const auto count =
      std::upper_bound(shift.time_sec.begin(), shift.time_sec.end(), end_sec) - shift.time_sec.begin();
  const auto shown = [count](const Series& values) { return Series(values.begin(), values.begin() + count); };
  Panel panel{.y_label = fmt::format("DC ({})", shift.unit), .shows_zero = false};
  if (!shift.baseline.empty()) {
    panel.curves.push_back(
        {.x = shown(shift.time_sec), .y = shown(shift.baseline), .colour = Grey(120), .guide = true});
  }
  panel.curves.push_back({.x = shown(shift.time_sec), .y = shown(shift.trace), .colour = DistinctColour(1)});
  return panel;
}

Plot DcShiftPlot(const Metrics& metrics, const DcShift& shift) {
  const std::string subject = std::isfinite(shift.amplitude)
                                  ? fmt::format("DC shift, {:.3g} {}", shift.amplitude, shift.unit)
                                  : "DC trace";
  Plot plot = PlotOf(metrics.event, subject,
                     {TracePanel(metrics, shift), AreaPanel(metrics), IntensityPanel(metrics)});
  if (std::isfinite(shift.recovery_sec - shift.onset_sec)) {
    plot.bands = {{shift.onset_sec, shift.recovery_sec, kStallTint, "past half amplitude"}};
  }
  return plot;
}

}  // namespace swellgrid
