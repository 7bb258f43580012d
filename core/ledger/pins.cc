#include "core/ledger/pins.h"

#include "core/outputs/overrides.h"

namespace swellgrid {

v1::SourceFile PinnedFile(const Path& path, const FileInfo& info) {
  v1::SourceFile file;
  file.set_path(path.string());
  file.set_size(info.size);
  file.set_modified_ns(info.modified_ns);
  return file;
}

absl::Status CheckUnchanged(const v1::SourceFile& pinned, const FileInfo& now) {
  if (now.size == pinned.size() && now.modified_ns == pinned.modified_ns()) return absl::OkStatus();
  return BadInput("{} has changed since the export began; give the same command again", pinned.path());
}

std::vector<uint64_t> SourcePins(const v1::FrameTable& table) {
  std::vector<uint64_t> pins;
  pins.reserve(table.files_size());
  for (const v1::SourceFile& file : table.files()) {
    const std::string name =
        file.archive_entry().empty() ? Path(file.path()).filename().string() : file.archive_entry();
    pins.push_back(Pin(name, file.size(), file.modified_ns(), file.archive_crc()).value());
  }
  return pins;
}

v1::EventPins PinsOf(const v1::ProjectPlan& plan, std::span<const uint64_t> source_pins, const Event& event,
                     std::string_view digest) {
  const v1::Settings& settings = plan.request().settings();
  const FrameRange frames = event.baseline_and_frames();
  Pin pin(kResultsEdition, settings.layout(), settings.channel(), frames.first.value(),
          event.frames.first.value());
  for (FrameIndex frame = frames.first; frame <= frames.last; ++frame) {
    const v1::FrameSource& source = plan.frames().frames(frame.value());
    pin.Add(source_pins[source.file()], source.page());
  }
  v1::EventPins pins;
  pins.set_frames(pin.value());
  pin.Add(event.id, event.label, digest, event.baseline_count);
  pin.Add(event.calibration.fps.value_or(0), event.calibration.px_per_mm.value_or(0));
  pins.set_pictures(pin.value());
  pins.set_measurements(pin.Add(settings.stalls(), settings.gaps()).value());
  pin.Add(plan.trace().size(), plan.trace().modified_ns());
  // The project's own channel and offset are in the digest.
  if (!settings.trace_channel().empty()) pin.Add("channel", settings.trace_channel());
  if (settings.has_trace_offset_sec()) pin.Add("offset", settings.trace_offset_sec());
  pins.set_with_trace(pin.value());
  return pins;
}

uint64_t PinOf(const v1::EventPins& pins, v1::Output output) {
  constexpr OutputSet kPictures = {v1::OUTPUT_ANALYSIS, v1::OUTPUT_ANALYSIS_OVERLAYS,
                                   v1::OUTPUT_MASKS,    v1::OUTPUT_CROPPED_MASKS,
                                   v1::OUTPUT_OVERLAYS, v1::OUTPUT_CONTOUR_MAP};
  if (output == v1::OUTPUT_BASELINE || output == v1::OUTPUT_FRAMES) return pins.frames();
  if (output == v1::OUTPUT_ARRIVAL || output == v1::OUTPUT_REPORT) return pins.with_trace();
  return kPictures.Has(output) ? pins.pictures() : pins.measurements();
}

absl::StatusOr<std::shared_ptr<const Project>> OpenProject(FileSystem& files, const v1::ProjectPlan& plan) {
  return Project::Open(files, plan.project().path(), OverridesOf(plan.request().settings()));
}

}  // namespace swellgrid
