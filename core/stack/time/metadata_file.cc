#include "core/stack/time/metadata_file.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/formats/image/description/micro_manager.h"
#include "core/project/writing/project_upgrade.h"

namespace swellgrid {
namespace {

bool LacksTimesOfFiles(const Survey& survey) {
  return survey.names.size() == survey.pages.size() &&
         std::ranges::all_of(survey.pages, [](const PageFacts& page) { return std::isnan(page.seconds); });
}

absl::Status AddListed(uint64_t size, const ReadPiece& read, Survey& survey) {
  SG_ASSIGN_OR_RETURN(const MicroManagerList list, ReadMicroManagerList(size, read));
  for (size_t i = 0; i < survey.names.size(); ++i) {
    const auto listed = list.seconds_by_file.find(survey.names[i]);
    if (listed == list.seconds_by_file.end()) continue;
    survey.pages[i].seconds = listed->second;
    if (!survey.px_per_mm) survey.px_per_mm = list.px_per_mm;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddMetadataFile(FileSystem& files, const Path& folder, Survey& survey) {
  if (!LacksTimesOfFiles(survey)) return absl::OkStatus();
  const absl::StatusOr<InputFile> file = files.Open(folder / kMetadataFile);
  if (!file.ok()) return absl::IsNotFound(file.status()) ? absl::OkStatus() : file.status();
  return AddListed(
      file->info().size, [&](uint64_t offset, MutableBytes into) { return file->ReadAt(offset, into); },
      survey);
}

absl::Status AddMetadataFile(const Archive& project, Survey& survey) {
  const std::string name = EmbeddedEntryOf(kMetadataFile);
  const std::optional<Archive::Entry> entry = project.Find(name);
  if (!entry || !LacksTimesOfFiles(survey)) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const auto reader, Within(name, project.OpenEntry(name)));
  return Within(
      name,
      AddListed(entry->size, [&](uint64_t, MutableBytes into) { return reader->ReadExactly(into); }, survey));
}

}  // namespace swellgrid
