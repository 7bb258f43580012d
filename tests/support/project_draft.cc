#include "tests/support/project_draft.h"

#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/zip_writer.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {

std::string ZipOf(const ZipEntries& entries) {
  MemoryFile file;
  ZipWriter zip(file);
  for (const auto& [name, contents] : entries) Must(zip.Add(name, contents));
  Must(zip.Finish());
  return file.contents();
}

ZipEntries EntriesOf(const Path& zip) {
  const auto archive = Must(Archive::Open(LocalFileSystem(), zip));
  ZipEntries entries;
  for (const std::string& name : archive->names()) {
    std::vector<uint8_t> contents(archive->Find(name)->size);
    Must(Must(archive->OpenEntry(name))->ReadExactly(contents));
    entries[name] = AsText(contents);
  }
  return entries;
}

std::string NpyOf(std::string dictionary, std::string_view elements, int version) {
  dictionary += '\n';
  std::string file = {'\x93', 'N', 'U', 'M', 'P', 'Y', static_cast<char>(version), 0};
  for (int i = 0; i < (version == 1 ? 2 : 4); ++i) file += static_cast<char>(dictionary.size() >> 8 * i);
  return file.append(dictionary).append(elements);
}

ProjectDraft::ProjectDraft() {
  entries_["stack.json"] =
      R"({"input_dir": "frames", "frame_count": 60, "frame_height": 6, "frame_width": 70})";
  SetDefaults("");
  SetFlags("");
}

void ProjectDraft::SetDefaults(const std::string& members) {
  entries_["manifest.json"] =
      R"({"schema_version": 3, "metadata": {"global_metrics_defaults": {)" + members + "}}}";
}

void ProjectDraft::SetFlags(const std::string& members) {
  entries_["events.json"] =
      R"([{"event_id": "e", "label": "SD", "global_start_idx": 40, "global_end_idx": 43, "flags": {)" +
      members + "}}]";
}

void ProjectDraft::SetSidecar(const std::string& members) {
  entries_["analysis_sidecar.json"] = R"({"e": {)" + members + "}}";
}

void ProjectDraft::SetNumberedMasks(int count) {
  std::string elements(count * kSize.pixels(), '\0');
  for (int i = 0; i < count; ++i) elements[i * kSize.pixels() + i] = 1;
  const std::string dictionary =
      fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, 6, 70), }}", count);
  entries_["events/e/masks.npz"] = ZipOf({{"masks.npy", NpyOf(dictionary, elements)}});
}

absl::StatusOr<std::shared_ptr<const Project>> ProjectDraft::Open(const Overrides& overrides) const {
  PutFile(scratch_ / "draft.swell", ZipOf(entries_));
  return Project::Open(LocalFileSystem(), scratch_ / "draft.swell", overrides);
}

std::vector<BitMask> ComposedMasks(const Project& project, const Event& event, FrameRange frames) {
  const auto stream = Must(project.OpenMasks(event, frames));
  const Size size = project.stack().size;
  std::vector<BitMask> masks(frames.size(), BitMask(size));
  for (BitMask& mask : masks) {
    const MaskLayers layers = Must(stream->Next());
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const auto in = [&](const std::shared_ptr<const BitMask>& layer) {
          return layer && layer->Holds(y, x);
        };
        const bool painted = (in(layers.committed) || in(layers.paint_plus)) && !in(layers.paint_minus);
        if ((painted || in(layers.include)) && !in(layers.exclude)) mask.Add(y, x);
      }
    }
  }
  Must(stream->Finish());
  return masks;
}

}  // namespace swellgrid
