#include "core/outputs/documents.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/json.h"
#include "core/formats/table/markup.h"

namespace swellgrid {
namespace {

std::string ShownText(const Json& value) {
  if (value.is_null()) return "n/a";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (!value.is_array()) return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(ShownText(item));
  return fmt::format("{}", fmt::join(items, ", "));
}

Json Stored(const Calibration& calibration, const char* key) {
  const bool has = calibration.settings != nullptr && calibration.settings->contains(key);
  return has ? calibration.settings->at(key) : Json();
}

}  // namespace

Json JsonOf(double value) { return std::isfinite(value) ? Json(value) : Json(); }

Json RoundedJson(double value, int significant_digits) {
  if (!std::isnormal(value)) return JsonOf(value);
  const double power = std::pow(10, significant_digits - 1 - std::floor(std::log10(std::abs(value))));
  return JsonOf(std::round(value * power) / power);
}

Json JsonOfCell(const Cell& cell) {
  if (const auto* count = std::get_if<int64_t>(&cell)) return *count;
  if (const auto* value = std::get_if<double>(&cell)) return JsonOf(*value);
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  return nullptr;
}

Cell CellOfJson(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number_integer()) return value.get<int64_t>();
  if (value.is_number()) return value.get<double>();
  return ShownText(value);
}

std::string Bullet(std::string_view name, const Json& value) {
  return fmt::format("- {}: {}\n", MarkdownText(name), MarkdownText(ShownText(value)));
}

std::string NoticesSection(std::string_view heading, std::span<const std::string> notices) {
  std::string text = notices.empty() ? "" : fmt::format("\n{} Notices\n", heading);
  for (const std::string& notice : notices) text += fmt::format("- {}\n", MarkdownText(notice));
  return text;
}

Json EventEntry(const Event& event) {
  const auto of_baseline = [&event](FrameIndex frame) {
    return event.baseline.empty() ? Json() : Json(frame.value());
  };
  return {{"event_id", event.id},
          {"start_idx", event.frames.first.value()},
          {"end_idx", event.frames.last.value()},
          {"duration_frames", event.frames.size()},
          {"duration_sec", JsonOf(event.calibration.clock().Duration(event.frames))},
          {"label", event.label},
          {"flags", event.flags ? *event.flags : Json::object()},
          {"baseline_start_idx", of_baseline(event.baseline.first)},
          {"baseline_end_idx", of_baseline(event.baseline.last)}};
}

std::string EventBullets(const Event& event) {
  const Json entry = EventEntry(event);
  std::string text;
  for (const auto& [name, key] : {std::pair{"Event ID", "event_id"},
                                  {"Label", "label"},
                                  {"Start frame", "start_idx"},
                                  {"End frame", "end_idx"},
                                  {"Duration (frames)", "duration_frames"},
                                  {"Duration (sec)", "duration_sec"},
                                  {"Baseline start frame", "baseline_start_idx"},
                                  {"Baseline end frame", "baseline_end_idx"}}) {
    text += Bullet(name, entry[key]);
  }
  return text;
}

std::string EventSummaryMarkdown(const Event& event, std::span<const std::string> notices) {
  std::string text =
      fmt::format("# Event {}\n\n## Timing\n{}", MarkdownText(event.label), EventBullets(event));
  const Json calibration = CalibrationEntry(event);
  text += "\n## Calibration\n" + Bullet("Frames per second", calibration["frames_per_sec"]) +
          Bullet("Pixels per mm", calibration["scale_px_per_mm"]);
  if (event.flags && !event.flags->empty()) {
    text += "\n## Flags\n";
    for (const auto& [key, value] : event.flags->items()) text += Bullet(key, value);
  }
  return text + NoticesSection("##", notices);
}

Json CalibrationEntry(const Event& event) {
  const Calibration& calibration = event.calibration;
  const auto text_or = [&](const char* key, const Json& otherwise) {
    const Json stored = Stored(calibration, key);
    return stored.is_string() && !stored.get_ref<const std::string&>().empty() ? stored : otherwise;
  };
  return {{"frames_per_sec", JsonOf(calibration.fps.value_or(kEmpty))},
          {"frames_per_sec_source", calibration.fps ? text_or("frames_per_sec_source", "explicit") : Json()},
          {"scale_px_per_mm", JsonOf(calibration.px_per_mm.value_or(kEmpty))},
          {"scale_unit", calibration.px_per_mm ? Json("px_per_mm") : Json()},
          {"scale_source", text_or("scale_source", Json())},
          {"scale_points", Stored(calibration, "scale_points")},
          {"scale_image_path", text_or("scale_image_path", Json())}};
}

Json PreprocessingEntry(const Event& event) {
  const Processing& processing = event.processing;
  return {{"scope_start_idx", event.baseline_and_frames().first.value()},
          {"scope_end_idx", event.frames.last.value()},
          {"baseline_pre_frames", event.baseline_count},
          {"processing",
           {{"horizontal_bar_denoise", processing.horizontal_bar_denoise},
            {"smoothing", processing.smoothing},
            {"baseline_subtraction", processing.baseline_subtraction},
            {"global_normalization", processing.global_normalization},
            {"stabilization", processing.stabilization}}}};
}

Json AnalysisSidecar(const Event& event, Size frame_size, const AnalysisRecord& record) {
  const Json shape = {frame_size.height, frame_size.width};
  Json offsets;
  for (const Point offset : record.offsets_px) offsets.push_back({offset.x, offset.y});
  Json baseline;
  if (record.baseline) {
    baseline = {
        {"sha256", record.baseline->sha256}, {"shape", shape}, {"median", JsonOf(record.baseline->median)}};
  }
  Json sidecar = {{"event_id", event.id}};
  sidecar.update(PreprocessingEntry(event));
  sidecar.update(Json{{"stats_available", true},
                      {"frame_count", event.baseline_and_frames().size()},
                      {"frame_shape", shape},
                      {"baseline_frames_used", event.baseline.size()},
                      {"normalization",
                       {{"global", event.processing.global_normalization},
                        {"p1", JsonOf(record.p1.value_or(kEmpty))},
                        {"p99", JsonOf(record.p99.value_or(kEmpty))}}},
                      {"baseline", baseline},
                      {"stabilization",
                       {{"enabled", event.processing.stabilization},
                        {"reference_index", 0},
                        {"offsets_px", offsets},
                        {"fallback_frame_indices", record.fallback_indices},
                        {"used_fallback_offsets", !record.fallback_indices.empty()}}}});
  return sidecar;
}

Json CropMetadata(Size frame_size, Box crop) {
  return {{"frame_shape", {frame_size.height, frame_size.width}},
          {"crop_bounds",
           {{"y_min", crop.y},
            {"y_max_exclusive", crop.y + crop.height},
            {"x_min", crop.x},
            {"x_max_exclusive", crop.x + crop.width},
            {"height", crop.height},
            {"width", crop.width}}},
          {"mask_values", {{"background", 0}, {"foreground", 255}}}};
}

}  // namespace swellgrid
