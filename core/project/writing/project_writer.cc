#include "core/project/writing/project_writer.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <unordered_set>

#include "core/base/unicode.h"
#include "core/formats/zip/zip_writer.h"
#include "core/project/writing/project_upgrade.h"

namespace swellgrid {
namespace {

constexpr std::string_view kRunEntry = "results/run.json";

bool IsResult(std::string_view name) {
  return name.starts_with("results/") &&
         (name.ends_with("/composed_masks.npz") || name.ends_with("/frame_metrics.csv") ||
          name.ends_with("/summary_metrics.json"));
}

// The new project's entries. The first to take a name keeps it.
class EntryWriter {
 public:
  EntryWriter(FileSystem& files, const ProjectAdditions& additions, OutputFile& out)
      : files_(files), cancelled_(additions.cancelled), zip_(out) {}

  absl::Status AddText(std::string_view name, std::string_view text) {
    SG_RETURN_IF_ERROR(CheckCancelled());
    return Take(name) ? zip_.Add(name, text) : absl::OkStatus();
  }

  // Without recompressing.
  absl::Status Copy(const Archive& archive, const std::string& name) {
    if (!Take(name)) return absl::OkStatus();
    ZipEntry entry = *archive.Find(name);
    // The rarer methods have flags of their own, so they are stored instead.
    const bool as_it_is = entry.method == ZipEntry::kDeflated || entry.method == ZipEntry::kBzip2;
    if (!as_it_is) entry = {entry.size, entry.crc, entry.size, ZipEntry::kStored};
    SG_ASSIGN_OR_RETURN(const auto reader, Within(name, as_it_is ? archive.OpenCompressed(name) : archive.OpenEntry(name)));
    SG_RETURN_IF_ERROR(zip_.Begin(name, entry));
    return InPieces(entry.compressed_size, [&](uint64_t /*offset*/, MutableBytes piece) {
      SG_RETURN_IF_ERROR(Within(name, reader->ReadExactly(piece)));
      return zip_.Append(piece);
    });
  }

  // Without deflating. The CRC goes first, so the file is read twice.
  absl::Status Store(const std::string& name, const Path& path) {
    if (!Take(name)) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const InputFile file, files_.Open(path));
    const auto read = [&](uint32_t& crc, bool append) {
      return InPieces(file.info().size, [&](uint64_t offset, MutableBytes piece) {
        SG_RETURN_IF_ERROR(file.ReadAt(offset, piece));
        crc = crc32_gzip_refl(crc, piece.data(), piece.size());
        return append ? zip_.Append(piece) : absl::OkStatus();
      });
    };
    uint32_t stated = 0, written = 0;
    SG_RETURN_IF_ERROR(read(stated, false));
    SG_RETURN_IF_ERROR(zip_.Begin(name, {file.info().size, stated, file.info().size, ZipEntry::kStored}));
    SG_RETURN_IF_ERROR(read(written, true));
    return written == stated ? absl::OkStatus()
                             : BadInput("{}: it changed while it was being read", path.string());
  }

  absl::Status Finish() { return zip_.Finish(); }

 private:
  bool Take(std::string_view name) { return taken_.insert(Composed(name)).second; }

  absl::Status CheckCancelled() const {
    return cancelled_ && cancelled_() ? absl::CancelledError("cancelled") : absl::OkStatus();
  }

  template <typename Step>
  absl::Status InPieces(uint64_t size, Step step) {
    for (uint64_t offset = 0; offset < size; offset += piece_.size()) {
      SG_RETURN_IF_ERROR(CheckCancelled());
      SG_RETURN_IF_ERROR(
          step(offset, piece_.bytes().first(std::min<uint64_t>(piece_.size(), size - offset))));
    }
    return absl::OkStatus();
  }

  FileSystem& files_;
  const std::function<bool()>& cancelled_;
  ZipWriter zip_;
  const Buffer piece_{256 << 10};
  std::unordered_set<std::string> taken_;
};

}  // namespace

absl::Status WriteProject(FileSystem& files, const Project& project, const ProjectAdditions& additions,
                          OutputFile& out) {
  const std::string source = project.path().string();
  EntryWriter writer(files, additions, out);
  // The entries that follow list them as they list embedded sources.
  ProjectAdditions listed = additions;
  for (int frame = 0; additions.frame_to_embed && frame < project.stack().frame_count; ++frame) {
    SG_ASSIGN_OR_RETURN(const auto file, additions.frame_to_embed(FrameIndex(frame)));
    SG_RETURN_IF_ERROR(writer.AddText(EmbeddedEntryOf(file.first), file.second));
    listed.sources_to_embed.emplace_back(file.first);
  }
  SG_ASSIGN_OR_RETURN(const auto upgraded, Within(source, UpgradedEntries(project, listed)));
  for (const auto& [name, text] : upgraded) SG_RETURN_IF_ERROR(writer.AddText(name, text));
  SG_RETURN_IF_ERROR(writer.AddText(kRunEntry, additions.run_json));
  for (const ResultFiles& results : additions.results) {
    for (const Path& file : results.files) {
      SG_RETURN_IF_ERROR(
          writer.Store(fmt::format("results/{}/{}", results.folder, file.filename().string()), file));
    }
  }
  for (const Path& file : additions.sources_to_embed)
    SG_RETURN_IF_ERROR(writer.Store(EmbeddedEntryOf(file), file));
  if (const std::optional<Path>& file = additions.times_to_embed)
    SG_RETURN_IF_ERROR(writer.Store(EmbeddedEntryOf(*file), *file));

  // An earlier run's results would stand beside a run.json that is not theirs.
  const bool was_run = project.archive().Find(kRunEntry).has_value();
  for (const std::string& name : project.archive().names()) {
    if (!was_run || !IsResult(name)) SG_RETURN_IF_ERROR(Within(source, writer.Copy(project.archive(), name)));
  }
  return writer.Finish();
}

}  // namespace swellgrid
