#include "core/project/writing/project_builder.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/zip_writer.h"
#include "core/project/project.h"
#include "core/project/writing/mask_array_writer.h"

namespace swellgrid {
namespace {

absl::Status AddNewManifest(ZipWriter& zip, const NewProject& project) {
  Json defaults = Json::object();
  if (project.fps) defaults["frames_per_sec"] = *project.fps;
  if (project.px_per_mm) {
    defaults["scale_px_per_mm"] = *project.px_per_mm;
    defaults["scale_unit"] = "px_per_mm";
  }
  if (!project.roi.empty()) {
    for (const Vertex& vertex : project.roi) defaults["roi_points"].push_back({vertex.x, vertex.y});
    BitMask roi(project.format.size);
    FillRoiPolygon(project.roi, roi);
    defaults["roi_mask_ref"] = "global/roi_mask.npz";
    SG_RETURN_IF_ERROR(zip.Add("global/roi_mask.npz", EncodeRoi(roi)));
  }
  Json manifest = {{"schema_version", kProjectSchema}};
  manifest["persistence"]["owner"] = "swell_project";
  manifest["metadata"]["global_metrics_defaults"] = defaults;
  manifest["metadata"].merge_patch(project.metadata);
  return zip.Add("manifest.json", JsonText(manifest));
}

// Over the event's scope: its baseline, whose masks are empty, and its frames.
absl::StatusOr<std::string> MasksOfScope(const NewEvent& event, int baseline, Size size) {
  std::vector<MaskArrayWriter::Frame> frames(event.frames.size());
  tbb::parallel_for(0, event.frames.size(), [&](int i) {
    frames[i] = MaskArrayWriter::Compress(event.mask_at(event.frames.first + i));
  });
  MemoryFile file;
  MaskArrayWriter writer(file, baseline + event.frames.size(), size);
  const MaskArrayWriter::Frame empty = MaskArrayWriter::Compress(BitMask(size));
  for (int i = 0; i < baseline; ++i) SG_RETURN_IF_ERROR(writer.Append(empty));
  for (const MaskArrayWriter::Frame& frame : frames) SG_RETURN_IF_ERROR(writer.Append(frame));
  SG_RETURN_IF_ERROR(writer.Finish());
  return std::move(file.contents());
}

absl::Status AddNewEvents(ZipWriter& zip, const NewProject& project) {
  Json rows = Json::array(), sidecar = Json::object();
  for (const NewEvent& event : project.events) {
    const std::string id = NewEventId(rows.size());
    const int first = event.frames.first.value(), last = event.frames.last.value();
    if (event.frames.empty() || first < 0 || last >= project.frame_count)
      return absl::InternalError(fmt::format("event \"{}\" is not within the stack", event.label));
    const int baseline = std::min(event.baseline_frames, first);
    Json flags = {{"baseline_pre_frames", baseline},
                  {"analysis_scope_start_idx", first - baseline},
                  {"analysis_scope_end_idx", last},
                  {"analysis_local_event_start_idx", baseline},
                  {"analysis_local_event_end_idx", baseline + last - first}};
    flags.update(event.flags);
    rows.push_back({{"event_id", id},
                    {"label", event.label},
                    {"global_start_idx", first},
                    {"global_end_idx", last},
                    {"flags", flags}});
    const std::string entry = fmt::format("events/{}/masks.npz", id);
    sidecar[id] = {{"masks_committed_ref", entry},
                   {"masks_committed_frame_origin", "analysis_scope_local"},
                   {"propagation_completed", true}};
    SG_ASSIGN_OR_RETURN(const std::string masks, MasksOfScope(event, baseline, project.format.size));
    SG_RETURN_IF_ERROR(zip.Add(entry, masks));
  }
  SG_RETURN_IF_ERROR(zip.Add("events.json", JsonText(rows)));
  return zip.Add("analysis_sidecar.json", JsonText(sidecar));
}

}  // namespace

std::string NewEventId(size_t place) { return fmt::format("event_{:04}", place + 1); }

absl::Status BuildProject(const NewProject& project, OutputFile& out) {
  ZipWriter zip(out);
  SG_RETURN_IF_ERROR(AddNewManifest(zip, project));
  Json stack = {{"input_dir", project.input_dir},
                {"frame_count", project.frame_count},
                {"frame_height", project.format.size.height},
                {"frame_width", project.format.size.width},
                {"dtype", NameOf(project.format.type)}};
  stack.update(project.stack_keys);
  SG_RETURN_IF_ERROR(zip.Add("stack.json", JsonText(stack)));
  SG_RETURN_IF_ERROR(AddNewEvents(zip, project));
  for (const auto& [name, text] : project.entries) SG_RETURN_IF_ERROR(zip.Add(name, text));
  return zip.Finish();
}

}  // namespace swellgrid
