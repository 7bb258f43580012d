#include "core/outputs/event/report_part.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/escaping.h"
#include "core/base/json.h"
#include "core/outputs/documents.h"
#include "core/outputs/event/arrival_files.h"
#include "core/outputs/event/metric_plots.h"
#include "core/outputs/event/metrics_summary.h"
#include "core/outputs/event/region_files.h"
#include "core/results/figure_table.h"
#include "core/results/quality_flags.h"

namespace swellgrid {
namespace {

constexpr int kMapSidePx = 384;
constexpr int kMapJpegQuality = 55;
constexpr size_t kMostCurvePoints = 240;
// More than a curve on the screen shows.
constexpr int kCurveDigits = 5;

// A long curve is reduced to the means of stretches of it.
Json CurveEntry(const Panel& panel) {
  const Curve& curve = panel.curves.back();
  const size_t stretch = (curve.y.size() + kMostCurvePoints - 1) / kMostCurvePoints;
  Json x = Json::array(), y = Json::array();
  for (size_t first = 0; first < curve.y.size(); first += stretch) {
    const size_t end = std::min(first + stretch, curve.y.size());
    x.push_back(RoundedJson((curve.x[first] + curve.x[end - 1]) / 2, kCurveDigits));
    y.push_back(RoundedJson(MeanOf({curve.y.begin() + first, curve.y.begin() + end}), kCurveDigits));
  }
  return {
      {"label", panel.y_label}, {"shows_zero", panel.shows_zero}, {"x", std::move(x)}, {"y", std::move(y)}};
}

Json CurveEntries(const Metrics& metrics, const Findings& findings) {
  std::vector<Panel> panels = {AreaPanel(metrics), SpeedPlot(metrics).panels.front(),
                               IntensityPlot(metrics).panels.front()};
  if (findings.dc_shift && !findings.dc_shift->trace.empty())
    panels.push_back(TracePanel(metrics, *findings.dc_shift));
  Json curves = Json::array();
  for (const Panel& panel : panels) {
    if (std::isfinite(MaxOf(panel.curves.back().y))) curves.push_back(CurveEntry(panel));
  }
  return curves;
}

absl::StatusOr<Json> MapEntry(const Metrics& metrics, const WaveSpread& spread) {
  if (spread.recruited_px == 0) return Json();
  MapFigure figure(metrics.measured.frame_size, kMapSidePx);
  const FrameRange span = DrawArrivals(metrics, spread, figure);
  SG_ASSIGN_OR_RETURN(const std::string jpeg, figure.canvas().Jpeg(figure.area(), kMapJpegQuality));
  return Json{{"jpeg", absl::Base64Escape(jpeg)},
              {"from", ClockAt(metrics.event, span.first)},
              {"to", ClockAt(metrics.event, span.last)},
              {"width_mm", JsonOf(metrics.measured.frame_size.width / metrics.px_per_mm())}};
}

}  // namespace

absl::StatusOr<std::string> ReportPart(const Metrics& metrics, const Findings& findings,
                                       const v1::Settings& settings) {
  const Event& event = metrics.event;
  Json figures = Json::object();
  for (const Figure& figure : FigureTable()) {
    if (figure.AppliesTo(findings))
      figures[std::string(figure.key)] = JsonOfCell(figure.value(metrics, findings));
  }
  Json flags = Json::object();
  for (const QualityFlag& flag : QualityFlags(metrics, findings)) flags[std::string(flag.name)] = flag.detail;
  Json frames = Json::array();
  for (const SmallFrame& small : findings.small_frames) {
    frames.push_back({{"frame", small.frame.value()},
                      {"time", ClockAt(event, small.frame)},
                      {"jpeg", absl::Base64Escape(small.jpeg)}});
  }
  SG_ASSIGN_OR_RETURN(const Json map, MapEntry(metrics, *findings.spread));
  Json part = {{"version", kReportPartVersion},
               {"figures", figures},
               {"flags", flags},
               {"settings",
                {{"stalls", WordOf(settings.stalls())},
                 {"gaps", WordOf(settings.gaps())},
                 {"channel", settings.channel() == v1::CHANNEL_FIRST ? "first" : "luma"}}},
               {"detail",
                {{"clock", ClockLabel(event)},
                 {"map", map},
                 {"curves", CurveEntries(metrics, findings)},
                 {"frames", frames}}}};
  const Table regions = RegionTable(metrics, findings);
  regions.for_each_row([&](const Table::Row& row) {
    Json& region = part["regions"].emplace_back(Json::object());
    for (size_t i = 0; i < row.size(); ++i) region[regions.columns[i]] = JsonOfCell(row[i]);
  });
  return part.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace swellgrid
