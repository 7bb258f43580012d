#include "core/outputs/event/region_files.h"

#include <fmt/format.h>

#include <array>

#include "core/draw/map_figure.h"

namespace swellgrid {

Table RegionTable(const Metrics& metrics, const Findings& findings) {
  return {
      {"region", "kind", "arrival_sec", "onset_sec", "amplitude", "duration_sec", "rise_sec", "recovery_sec",
       "speed_mm_per_min", "reached_pct", "area_mm2", "length_mm", "why_empty"},
      [&](const Table::TakeRow& take) {
        // Without a frame rate the signal's times count frames.
        const auto seconds = [&](double sec) { return metrics.event.calibration.fps ? sec : kEmpty; };
        for (const RegionFindings& region : findings.regions) {
          const WaveSignal& signal = region.signal;
          take({region.name, std::array{"area", "point", "line"}.at(static_cast<int>(region.kind)),
                seconds(region.arrival_sec), seconds(region.arrival_sec + signal.onset_sec), signal.amplitude,
                seconds(signal.duration_sec), seconds(signal.rise_sec), seconds(signal.recovery_sec),
                metrics.MmPerMin(region.speed), 100.0 * region.reached_px / region.area_px,
                metrics.Mm2(region.area_px), region.length_px / metrics.px_per_mm(),
                fmt::format("{}", fmt::join(signal.why_empty, "; "))});
        }
      }};
}

Table RegionTraceTable(const Metrics& metrics, const Findings& findings) {
  return {{"region", "frame_index", "time_sec", "delta_i_over_baseline_i"}, [&](const Table::TakeRow& take) {
            for (const RegionFindings& region : findings.regions) {
              for (size_t i = 0; region.kind != FijiRoi::Kind::kLine && i < findings.region_frames.size();
                   ++i) {
                const FrameIndex frame = findings.region_frames[i];
                take({region.name, frame.value(), metrics.SecondsFromStart(frame), region.change[i]});
              }
            }
          }};
}

Plot RegionTracePlot(const Metrics& metrics, const Findings& findings) {
  // Each has a panel of its own while there is room; more than the colours tell apart are left to the table.
  constexpr size_t kMostPanels = 6, kMostCurves = 10;
  Series times;
  for (const FrameIndex frame : findings.region_frames) times.push_back(ClockAt(metrics.event, frame));
  std::vector<Curve> curves;
  size_t count = 0;
  for (const RegionFindings& region : findings.regions) {
    if (region.kind == FijiRoi::Kind::kLine || ++count > kMostCurves) continue;
    curves.push_back({times, region.change, DistinctColour(count - 1),
                      Canvas::CanDraw(region.name) ? region.name : fmt::format("region {}", count)});
  }
  Plot plot{
      .title = TitleOf(
          count > kMostCurves ? fmt::format("The first {} of {} regions", kMostCurves, count) : "Regions",
          metrics.event),
      .x_label = ClockLabel(metrics.event)};
  for (Curve& curve : curves) {
    if (plot.panels.empty() || count <= kMostPanels) plot.panels.push_back({"ΔI / I₀"});
    plot.panels.back().curves.push_back(std::move(curve));
  }
  return plot;
}

}  // namespace swellgrid
