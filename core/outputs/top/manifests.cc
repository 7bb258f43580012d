#include "core/outputs/top/manifests.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <array>
#include <ctime>
#include <set>
#include <unordered_set>

#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/base/version.h"
#include "core/formats/table/csv.h"
#include "core/formats/table/markup.h"
#include "core/outputs/documents.h"
#include "core/outputs/layout.h"
#include "core/outputs/outputs.h"

namespace swellgrid {
namespace {

// Raised when a key of events_manifest.json changes its meaning.
constexpr int kManifestVersion = 1;

constexpr std::array kFrameColumns = {"event_id",    "role",        "frame_idx",    "frame_name",
                                      "source_path", "output_path", "timestamp_sec"};

// Json looks through all its keys before it adds one, which is slow for 10,000 events. Ours are distinct.
void AddKey(Json& object, const std::string& key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

std::string ShownPath(const v1::SourceFile& file) {
  return file.archive_entry().empty() ? file.path() : file.path() + "/" + file.archive_entry();
}

// Those of the event's baseline and event frames that the export holds.
std::vector<Table::Row> FrameRows(const ManifestInputs& inputs, const ExportedEvent& exported) {
  if (exported.state != EventState::kCurrent) return {};
  const Event& event = *exported.event;
  std::unordered_set<std::string_view> written;
  for (const v1::WrittenFile& file : exported.files) {
    if (file.output() == v1::OUTPUT_BASELINE || file.output() == v1::OUTPUT_FRAMES)
      written.insert(file.path());
  }
  std::vector<Table::Row> rows;
  for (FrameIndex frame = event.baseline_and_frames().first; !written.empty() && frame <= event.frames.last;
       ++frame) {
    const bool baseline = frame < event.frames.first;
    const ImageName name =
        NameOfImage(inputs.settings.layout(), baseline ? v1::OUTPUT_BASELINE : v1::OUTPUT_FRAMES, event,
                    inputs.frames, frame);
    if (!written.contains(name.path)) continue;
    const v1::FrameSource& source = inputs.frames.frames(frame.value() - inputs.frames.first_frame());
    rows.push_back({event.id, baseline ? "baseline" : "event", frame.value(), source.name(),
                    ShownPath(inputs.frames.files(source.file())), event.folder + "/" + name.path,
                    event.calibration.clock().Seconds(frame)});
  }
  return rows;
}

Json FrameEntry(const Table::Row& row) {
  Json entry = Json::object();
  entry.get_ref<Json::object_t&>().reserve(row.size());
  for (size_t i = 0; i < row.size(); ++i) AddKey(entry, kFrameColumns[i], JsonOfCell(row[i]));
  return entry;
}

std::string RoiDigest(const BitMask& roi) {
  Sha256 digest;
  digest.Add(fmt::format("uint8[{}, {}]", roi.size().height, roi.size().width));
  std::vector<uint8_t> row(roi.size().width + Buffer::kSlack);
  for (int y = 0; y < roi.size().height; ++y) {
    roi.UnpackRow(y, 1, row.data());
    digest.Add(Bytes(row).first(roi.size().width));
  }
  return digest.Finish();
}

// By event; null where it has no ROI, or one that cannot be read, which fails the event with its own message.
std::vector<Json> RoiDigests(const ManifestInputs& inputs) {
  std::vector<Json> digests;
  std::shared_ptr<const BitMask> hashed;
  std::string digest;
  for (const ExportedEvent& exported : inputs.events) {
    const std::shared_ptr<const BitMask> roi = inputs.project.Roi(*exported.event).value_or(nullptr);
    if (roi && roi != hashed && !(hashed && *hashed == *roi)) {
      digest = RoiDigest(*roi);
      hashed = roi;
    }
    digests.push_back(roi ? Json(digest) : Json());
  }
  return digests;
}

Json StateEntry(const ExportedEvent& exported) {
  const bool current = exported.state == EventState::kCurrent;
  Json entry = EventEntry(*exported.event);
  entry["folder"] = exported.event->folder;
  entry["state"] = WordOf(exported.state);
  entry["cause"] = exported.cause.empty() ? Json() : Json(exported.cause);
  entry["notices"] = current ? Json(exported.notices) : Json::array();
  OutputSet outputs;
  for (const v1::WrittenFile& file : exported.files) outputs.Add(file.output());
  Json& words = entry["outputs"] = Json::array();
  for (const v1::Output output : (current ? outputs & kAllOutputs : OutputSet()).List())
    words.push_back(WordOf(output));
  const v1::EventFigures& figures = exported.figures;
  const auto shown = [current](bool has, const auto& value) { return current && has ? Json(value) : Json(); };
  entry["peak_area_px"] = shown(figures.has_peak_area_px(), figures.peak_area_px());
  entry["peak_area_mm2"] = shown(figures.has_peak_area_mm2(), figures.peak_area_mm2());
  entry["mean_speed_um_per_sec"] =
      shown(figures.has_mean_speed_um_per_sec(), figures.mean_speed_um_per_sec());
  entry["wave_speed_mm_per_min"] =
      shown(figures.has_wave_speed_mm_per_min(), figures.wave_speed_mm_per_min());
  std::set<std::string> backends;
  for (const v1::RecordedJob& job : exported.jobs) backends.insert(job.result().backend());
  entry["swellgrid_version"] = shown(!exported.jobs.empty(), ReleasesOf(exported));
  entry["backend"] = shown(!exported.jobs.empty(), fmt::format("{}", fmt::join(backends, ", ")));
  entry["stage_seconds"] = shown(!exported.jobs.empty(), StageSecondsOf(exported));
  return entry;
}

std::string StateSection(const ExportedEvent& exported, const Json& entry) {
  const Event& event = *exported.event;
  std::string text = fmt::format("\n### {}\n{}", MarkdownText(event.label), EventBullets(event));
  for (const auto& [name, key] : {std::pair{"Output folder", "folder"},
                                  {"State", "state"},
                                  {"Cause", "cause"},
                                  {"Outputs", "outputs"},
                                  {"Made by swellgrid", "swellgrid_version"},
                                  {"Peak area (px)", "peak_area_px"},
                                  {"Peak area (mm²)", "peak_area_mm2"},
                                  {"Mean contour speed (µm/s)", "mean_speed_um_per_sec"},
                                  {"Wave speed (mm/min)", "wave_speed_mm_per_min"}}) {
    if (!entry[key].empty()) text += Bullet(name, entry[key]);
  }
  for (const Json& notice : entry["notices"]) text += Bullet("Notice", notice);
  return text;
}

Json ExportMetadata(const ManifestInputs& inputs) {
  const std::vector<Json> roi_digests = RoiDigests(inputs);
  Json calibrations = Json::object(), preprocessing = Json::object(), rois = Json::object(),
       sources = Json::array();
  std::set<int> baseline_counts;
  for (size_t i = 0; i < inputs.events.size(); ++i) {
    const Event& event = *inputs.events[i].event;
    Json calibration = CalibrationEntry(event);
    calibration["roi_mask_sha256"] = roi_digests[i];
    AddKey(calibrations, event.id, std::move(calibration));
    AddKey(preprocessing, event.id, PreprocessingEntry(event));
    if (!roi_digests[i].is_null()) AddKey(rois, event.id, roi_digests[i]);
    baseline_counts.insert(event.baseline_count);
  }
  for (size_t i = 0; i < inputs.source_sha256.size(); ++i) {
    sources.push_back({{"path", ShownPath(inputs.frames.files(i))},
                       {"sha256", inputs.source_sha256[i]},
                       {"hash_status", "ok"}});
  }
  const bool one_roi = std::set(roi_digests.begin(), roi_digests.end()).size() == 1;
  return {{"run_timestamp_utc", fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
          {"app_version", fmt::format("swellgrid {}", Version())},
          {"git", {{"commit", nullptr}, {"branch", nullptr}, {"dirty", nullptr}}},
          {"stack",
           {{"input_dir", inputs.stack_location},
            {"frame_count", inputs.frames.frame_count()},
            {"frame_height", inputs.frames.height()},
            {"frame_width", inputs.frames.width()},
            {"dtype", inputs.frames.pixel_type()},
            {"channel_mode", inputs.settings.channel() == v1::CHANNEL_FIRST ? "first" : "average"}}},
          {"baseline_pre_frames", baseline_counts.size() == 1 ? Json(*baseline_counts.begin()) : Json()},
          {"calibration", {{"events", std::move(calibrations)}}},
          {"preprocessing", {{"events", std::move(preprocessing)}}},
          {"source_files", std::move(sources)},
          {"roi_mask_sha256", one_roi ? roi_digests.front() : Json()},
          {"roi_mask_sha256_by_event", std::move(rois)},
          {"manifest_version", kManifestVersion},
          {"layout", inputs.settings.layout() == v1::LAYOUT_DESKTOP ? "desktop" : "reference"},
          {"notices", inputs.notices}};
}

}  // namespace

Manifests MakeManifests(const ManifestInputs& inputs) {
  Json events = Json::array(), frames = Json::array();
  std::vector<Table::Row> rows;
  std::string sections;
  int current = 0;
  for (const ExportedEvent& exported : inputs.events) {
    events.push_back(StateEntry(exported));
    sections += StateSection(exported, events.back());
    current += exported.state == EventState::kCurrent ? 1 : 0;
    for (Table::Row& row : FrameRows(inputs, exported)) {
      frames.push_back(FrameEntry(row));
      rows.push_back(std::move(row));
    }
  }
  Manifests manifests;
  manifests.markdown =
      fmt::format("# Export Manifest\n\n- Events exported: {}\n- Frames exported: {}\n{}\n## Events\n{}",
                  current, rows.size(), NoticesSection("##", inputs.notices), sections);
  manifests.csv = CsvText(TableOf({kFrameColumns.begin(), kFrameColumns.end()}, std::move(rows)));
  Json manifest = Json::object();
  manifest.get_ref<Json::object_t&>().reserve(3);  // Growing would copy the frames.
  AddKey(manifest, "events", std::move(events));
  AddKey(manifest, "frames", std::move(frames));
  AddKey(manifest, "export_metadata", ExportMetadata(inputs));
  manifests.json = JsonText(manifest);
  return manifests;
}

}  // namespace swellgrid
