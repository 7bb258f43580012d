#include "core/outputs/event/metrics_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/json.h"
#include "core/formats/table/markup.h"
#include "core/outputs/documents.h"
#include "core/results/figure_table.h"

namespace swellgrid {
namespace {

using NamedFigures = std::vector<std::pair<std::string, Json>>;

// What the desktop lists in its Markdown and its sheet, and under which names.
constexpr std::array kDesktopNames = std::to_array<std::pair<const char*, const char*>>({
    {"/event_id", "Event ID"},
    {"/frames_per_sec", "Frames per second"},
    {"/event_start_time_sec", "Event start time (sec)"},
    {"/event_end_time_sec", "Event end time (sec)"},
    {"/has_scale", "Scale available"},
    {"/propagation_min_distance_mm", "Propagation minimum displacement (mm)"},
    {"/propagation_min_distance_px", "Propagation minimum displacement (px)"},
    {"/has_roi", "ROI available"},
    {"/roi_pixels", "ROI pixels"},
    {"/selected_metrics", "Selected metrics"},
    {"/overall_avg_speed_um_per_sec", "Overall average speed (um/sec)"},
    {"/overall_max_speed_um_per_sec", "Overall max speed (um/sec)"},
    {"/max_area_mm2", "Max area (mm^2)"},
    {"/max_relative_area_pct", "Max relative area (%)"},
    {"/baseline_intensity", "Baseline intensity"},
    {"/max_delta_i_over_baseline_i", "Max DeltaI/BaselineI"},
    {"/written_files", "Written files"},
    {"/object_lineage_summary/kept_track_count", "Tracked objects kept"},
    {"/object_lineage_summary/noise_filtered_track_count", "Noise-filtered objects"},
    {"/object_lineage_summary/merge_event_count", "Merge events"},
    {"/object_lineage_summary/area_weighted_avg_speed_um_per_sec", "Lineage weighted average speed (um/sec)"},
    {"/object_lineage_summary/area_weighted_max_speed_um_per_sec", "Lineage weighted max speed (um/sec)"},
    {"/object_lineage_summary/tracks_with_speed_count", "Tracks with speed"},
    {"/object_lineage_summary/physical_config/min_component_area_mm2",
     "Lineage minimum component area (mm^2)"},
    {"/object_lineage_summary/config/min_component_area_px", "Lineage minimum component area (px)"},
    {"/object_lineage_summary/physical_config/max_centroid_distance_mm",
     "Lineage maximum centroid distance (mm)"},
    {"/object_lineage_summary/config/max_centroid_distance_px", "Lineage maximum centroid distance (px)"},
    {"/object_lineage_summary/physical_config/max_boundary_distance_mm",
     "Lineage maximum boundary distance (mm)"},
    {"/object_lineage_summary/config/max_boundary_distance_px", "Lineage maximum boundary distance (px)"},
    {"/speed_stride_frames", "Speed stride (frames)"},
    {"/area_definition", "Area definition"},
});

Json RunsReport(const Event& event, const char* kind, const std::vector<FrameRange>& runs,
                const char* action) {
  Json ranges = Json::array();
  for (const FrameRange run : runs) ranges.push_back({run.first.value(), run.last.value()});
  return {{"metric", "propagation_speed"}, {"kind", kind},         {"event_id", event.id},
          {"event_label", event.label},    {"frame_runs", ranges}, {"actions", Json(runs.size(), action)}};
}

Json SpeedWarning(const Metrics& metrics, const v1::Settings& settings) {
  const Event& event = metrics.event;
  const Speeds& speeds = metrics.measured.speeds;
  Json reports = Json::array();
  if (!speeds.stalls.empty())
    reports.push_back(RunsReport(event, "zero_growth", speeds.stalls, WordOf(settings.stalls())));
  if (!speeds.gaps.empty()) reports.push_back(RunsReport(event, "gap", speeds.gaps, WordOf(settings.gaps())));
  if (reports.size() < 2) return reports.empty() ? Json() : reports[0];
  return {{"metric", "propagation_speed"},
          {"event_id", event.id},
          {"event_label", event.label},
          {"warnings", reports}};
}

Json LineageSummary(const Metrics& metrics) {
  constexpr int kMinPersistenceFrames = 2;
  const Lineage& lineage = *metrics.measured.lineage;
  const auto count = [&lineage](const auto& holds) {
    return std::count_if(lineage.tracks.begin(), lineage.tracks.end(), holds);
  };
  const auto ending = [&count](Track::Ending how) {
    return count([how](const Track& track) { return track.ending == how; });
  };
  const auto has_speed = [](const Track& track) {
    return std::any_of(track.points.begin(), track.points.end(),
                       [](const TrackPoint& p) { return std::isfinite(p.speed_um_per_sec); });
  };
  return {{"raw_track_count", lineage.raw_track_count},
          {"kept_track_count", lineage.tracks.size()},
          {"noise_filtered_track_count", lineage.raw_track_count - std::ssize(lineage.tracks)},
          {"merge_event_count", count([](const Track& track) { return track.parent_ids.size() >= 2; })},
          {"merged_parent_count", ending(Track::Ending::kMerged)},
          {"active_terminal_count", ending(Track::Ending::kActive)},
          {"ended_terminal_count", ending(Track::Ending::kEnded)},
          {"config",
           {{"min_component_area_px", lineage.min_area_px},
            {"min_persistence_frames", kMinPersistenceFrames},
            {"max_centroid_distance_px", kMaxCentroidDistanceMm * metrics.px_per_mm()},
            {"max_boundary_distance_px", kMaxBoundaryDistanceMm * metrics.px_per_mm()}}},
          {"physical_config",
           {{"min_component_area_mm2", kMinTrackAreaMm2},
            {"min_persistence_frames", kMinPersistenceFrames},
            {"max_centroid_distance_mm", kMaxCentroidDistanceMm},
            {"max_boundary_distance_mm", kMaxBoundaryDistanceMm}}},
          {"scale_px_per_mm", metrics.px_per_mm()},
          {"area_weighted_avg_speed_um_per_sec", JsonOf(MeanOf(metrics.weighted_speed_um_per_sec))},
          {"area_weighted_max_speed_um_per_sec", JsonOf(MaxOf(metrics.weighted_speed_um_per_sec))},
          {"tracks_with_speed_count", count(has_speed)}};
}

// Whether it stands after the desktop's keys.
bool IsAppended(const Figure& figure) {
  return figure.summary == Figure::Summary::kWithArrival || figure.summary == Figure::Summary::kWithTrace;
}

void AddWarningFigures(const Json& warning, NamedFigures& figures) {
  if (warning.is_null()) return;
  int number = 0;
  for (const Json& report : warning.value("warnings", Json::array({warning}))) {
    const std::string name =
        ++number == 1 ? "Propagation warning" : fmt::format("Propagation warning {}", number);
    Json runs = Json::array();
    for (const Json& run : report["frame_runs"])
      runs.push_back(fmt::format("{} to {}", run[0].get<int>(), run[1].get<int>()));
    figures.emplace_back(name + " type", report["kind"]);
    figures.emplace_back(name + " actions applied", report["actions"]);
    figures.emplace_back(name + " frame runs", runs);
  }
}

NamedFigures FiguresOf(const Json& summary) {
  NamedFigures figures;
  for (const auto& [place, name] : kDesktopNames) {
    const Json::json_pointer pointer(place);
    if (!summary.contains(pointer)) continue;
    Json& value = figures.emplace_back(name, summary[pointer]).second;
    if (!value.is_object()) continue;
    value = Json::array();
    for (const auto& [key, chosen] : summary[pointer].items()) {
      if (chosen == true) value.push_back(key);
    }
  }
  for (const Figure& figure : FigureTable()) {
    const std::string key(figure.key);
    if (IsAppended(figure) && figure.rank > Figure::Rank::kUnlisted && summary.contains(key))
      figures.emplace_back(figure.AsciiHeading(), summary[key]);
  }
  AddWarningFigures(summary["propagation_gap_warning"], figures);
  for (const Json& notice : summary["notices"]) figures.emplace_back("Notice", notice);
  return figures;
}

std::string Bullets(const NamedFigures& figures) {
  std::string text;
  for (const auto& [name, value] : figures) text += Bullet(name, value);
  return text;
}

}  // namespace

const char* WordOf(v1::StallPolicy policy) { return std::array{"zero", "interpolate", "stop"}.at(policy); }
const char* WordOf(v1::GapPolicy policy) { return std::array{"ignore", "interpolate", "stop"}.at(policy); }

Json MetricsSummary(const Metrics& metrics, const Findings& findings, const v1::Settings& settings,
                    OutputSet covered) {
  const Event& event = metrics.event;
  const Measurements& measured = metrics.measured;
  const Json calibration = CalibrationEntry(event);
  const bool speed = covered.Has(v1::OUTPUT_SPEED), area = covered.Has(v1::OUTPUT_AREA);
  const bool intensity = covered.Has(v1::OUTPUT_INTENSITY), lineage = covered.Has(v1::OUTPUT_LINEAGE);
  const auto value = [&](std::string_view key) {
    return JsonOfCell(FigureNamed(key)->value(metrics, findings));
  };
  Json summary = {
      {"event_id", event.id},
      {"frames_per_sec", value("frames_per_sec")},
      {"frames_per_sec_source", calibration["frames_per_sec_source"]},
      {"event_start_time_sec", value("event_start_time_sec")},
      {"event_end_time_sec", JsonOf(metrics.clock.Seconds(event.frames.last))},
      {"has_scale", event.calibration.px_per_mm.has_value()},
      {"scale_px_per_mm", value("scale_px_per_mm")},
      {"scale_unit", calibration["scale_unit"]},
      {"scale_source", calibration["scale_source"]},
      {"propagation_min_distance_mm", kMinShiftMm},
      {"propagation_min_distance_px", JsonOf(kMinShiftMm * metrics.px_per_mm())},
      {"has_roi", measured.roi_px.has_value()},
      {"roi_pixels", value("roi_pixels")},
      {"selected_metrics",
       {{"propagation_speed", speed},
        {"area_recruited", area},
        {"relative_area_recruited", area},
        {"intensity", intensity},
        {"lineage_object_metrics", lineage}}},
      {"propagation_gap_warning", speed ? SpeedWarning(metrics, settings) : Json()},
      {"object_lineage_summary", lineage && measured.lineage ? LineageSummary(metrics) : Json::object()},
      {"written_files", Json::array()},
      {"overall_avg_speed_um_per_sec", value("overall_avg_speed_um_per_sec")},
      {"overall_max_speed_um_per_sec", value("overall_max_speed_um_per_sec")},
      {"max_area_mm2", value("max_area_mm2")},
      {"max_relative_area_pct", value("max_relative_area_pct")},
      {"baseline_intensity", JsonOf(intensity ? metrics.baseline_intensity : kEmpty)},
      {"max_delta_i_over_baseline_i", intensity ? value("max_delta_i_over_baseline_i") : Json()},
      {"speed_stride_frames", value("speed_stride_frames")},
      {"area_definition", metrics.area_kind == AreaKind::kPixels ? "pixel_count" : "largest_outline"},
      {"notices", Json::array()}};
  for (const Figure& figure : FigureTable()) {
    if (covered.Has(v1::OUTPUT_ARRIVAL) && IsAppended(figure) && figure.AppliesTo(findings))
      summary[std::string(figure.key)] = JsonOfCell(figure.value(metrics, findings));
  }
  return summary;
}

Table SummaryRow(const Json& summary) {
  std::vector<std::string> columns;
  Table::Row row;
  for (const auto& [key, value] : summary.items()) {
    // The warning is an object or null, and columns must not come and go with it.
    if (value.is_structured() || key == "propagation_gap_warning") continue;
    columns.push_back(key);
    row.push_back(value.is_boolean() ? value.dump() : CellOfJson(value));
  }
  return TableOf(std::move(columns), {row});
}

Table SummarySheet(const Json& summary) {
  std::vector<Table::Row> rows;
  for (const auto& [name, value] : FiguresOf(summary)) rows.push_back({name, CellOfJson(value)});
  return TableOf({"Metric", "Value"}, std::move(rows));
}

std::string SummaryMarkdown(const Event& event, const Json& summary) {
  return fmt::format("# Metrics Summary: {}\n\n{}", MarkdownText(event.label), Bullets(FiguresOf(summary)));
}

std::string SpeedWarningMarkdown(const Event& event, const Json& warning) {
  NamedFigures figures = {{"Event ID", event.id}, {"Metric", warning["metric"]}};
  AddWarningFigures(warning, figures);
  return fmt::format("# Propagation Speed Warning: {}\n\n{}", MarkdownText(event.label), Bullets(figures));
}

std::vector<std::string> DesktopLayoutNotices(const Metrics& metrics) {
  const Measurements& measured = metrics.measured;
  std::vector<std::string> notices;
  if (measured.speeds.needed_stride_frames != measured.speeds.stride_frames) {
    notices.push_back(fmt::format(
        "the front moves too little in one frame, so the desktop layout's speeds are missing or too "
        "high; --layout reference measures them over {} frames",
        measured.speeds.needed_stride_frames));
  }
  if (const std::vector<FrameIndex>& frames = measured.speeds.misleading;
      !frames.empty() && measured.speeds.needed_stride_frames == 1) {
    notices.push_back(fmt::format(
        "the desktop layout's speed is not that of one front at frame {}{}, where the largest outline "
        "merges, "
        "becomes another object, leaks or catches up; --layout reference follows one object",
        frames[0].value(), frames.size() > 1 ? fmt::format(" and {} more", frames.size() - 1) : ""));
  }
  if (measured.area_px.empty()) return notices;
  // An outline runs through the centres of the edge pixels, so it always lacks about half the perimeter.
  const double peak_px = MaxOf(measured.area_px);
  double worst_px = std::max(0.05 * peak_px, 4 * std::sqrt(peak_px));
  std::string notice;
  for (int i = 0; i < metrics.event.frames.size(); ++i) {
    const double outline_px = std::fmax(metrics.area_px[i], 0),
                 difference_px = std::abs(outline_px - measured.area_px[i]);
    if (!(difference_px > worst_px)) continue;
    worst_px = difference_px;
    notice = fmt::format(
        "the desktop layout's area is that of the largest outline: {:.0f} px at frame {}, where the mask "
        "has {:.0f} px; --layout reference counts pixels",
        outline_px, (metrics.event.frames.first + i).value(), measured.area_px[i]);
  }
  if (!notice.empty()) notices.push_back(notice);
  return notices;
}

}  // namespace swellgrid
