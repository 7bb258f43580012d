#include "core/outputs/nwb/nwb_part.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"
#include "core/base/json.h"
#include "core/outputs/documents.h"
#include "core/outputs/event/arrival_files.h"
#include "core/outputs/event/event_writer.h"
#include "core/outputs/event/metrics_summary.h"
#include "core/outputs/writers.h"
#include "core/results/figure_table.h"
#include "core/results/quality_flags.h"

namespace swellgrid {
namespace {

Json NwbCurves(const Metrics& metrics, const Findings& findings) {
  const Event& event = metrics.event;
  const FrameClock clock = event.calibration.clock();
  const auto times_of = [&](FrameRange frames) {
    Series times;
    for (FrameIndex frame = frames.first; frame <= frames.last; ++frame)
      times.push_back(clock.Seconds(frame));
    return times;
  };
  Json curves = Json::object();
  const auto add = [&](const char* name, const char* description, std::string_view unit, const Series& times,
                       const Series& values) {
    if (!std::isfinite(MaxOf(values))) return;
    curves[name] = {{"description", description}, {"unit", unit}, {"times_sec", times}, {"values", values}};
  };
  const Series during = times_of(event.frames), with_baseline = times_of(event.baseline_and_frames());
  add("area_px", "The area of the wave's mask, inside the ROI.", "pixels", during, metrics.area_px);
  add("area_mm2", "The area of the wave's mask, inside the ROI.", "mm^2", during, metrics.area_mm2);
  add("contour_speed", "How fast the mask's outline advances.", "um/s", during, metrics.speed_um_per_sec);
  add("intensity", "The mean of the pixels in the ROI.", "a.u.", with_baseline, metrics.intensity);
  add("delta_i_over_baseline_i", "The change of the ROI's mean, as a share of its baseline.", "n.a.",
      with_baseline, metrics.delta_i_over_baseline_i);
  if (findings.dc_shift) {
    Series times = findings.dc_shift->time_sec;
    for (double& time : times) time += during.front();
    add("dc_smoothed", "The smoothed trace from which the DC shift was measured.", findings.dc_shift->unit,
        times, findings.dc_shift->trace);
  }
  return curves;
}

}  // namespace

absl::Status WriteNwbPart(const EventWriting& writing) {
  const EventResults& results = writing.results;
  const Calibration& calibration = results.event.calibration;
  // NWB counts in seconds alone.
  if (!calibration.fps) return absl::OkStatus();
  const Metrics metrics(results.event, results.measurements, AreaKind::kPixels);
  Json figures = Json::object();
  for (const Figure& figure : FigureTable()) {
    if (figure.AppliesTo(results.findings))
      figures[std::string(figure.key)] = JsonOfCell(figure.value(metrics, results.findings));
  }
  std::vector<std::string> flags;
  for (const QualityFlag& flag : QualityFlags(metrics, results.findings)) flags.emplace_back(flag.name);
  const Json part = {{"version", kNwbPartVersion},
                     {"start_sec", calibration.clock().Seconds(results.event.frames.first)},
                     {"stop_sec", calibration.clock().Seconds(results.event.frames.last + 1)},
                     {"px_per_mm", metrics.px_per_mm()},
                     {"figures", figures},
                     {"flags", absl::StrJoin(flags, ", ")},
                     {"curves", NwbCurves(metrics, results.findings)}};
  SG_RETURN_IF_ERROR(writing.folder.Write(v1::OUTPUT_NWB, std::string(kNwbPartName),
                                          part.dump(-1, ' ', false, Json::error_handler_t::replace)));
  if (results.measurements.arrival_frame.empty()) return absl::OkStatus();
  return writing.folder.Write(v1::OUTPUT_NWB, std::string(kNwbArrivalsName), DeflatedArrivalSeconds(metrics));
}

}  // namespace swellgrid
