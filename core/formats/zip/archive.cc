#include "core/formats/zip/archive.h"

#include <algorithm>

#include "core/base/unicode.h"

namespace swellgrid {
namespace {

std::string WithSlashes(std::string_view name) {
  std::string result(name);
  std::replace(result.begin(), result.end(), '\\', '/');
  return result;
}

std::string KeyOf(std::string_view name) { return Composed(WithSlashes(name)); }

// The folder that holds the manifest, with its last slash. With several projects there is none.
std::string TopFolder(const ZipFile& zip) {
  constexpr std::string_view kManifest = "manifest.json";
  std::vector<std::string> folders;
  for (const ZipFile::Member& member : zip.members()) {
    const std::string name = WithSlashes(member.name);
    const size_t folder_size = name.rfind('/') + 1;
    if (std::string_view(name).substr(folder_size) == kManifest)
      folders.push_back(name.substr(0, folder_size));
  }
  if (folders.empty()) return "";
  const std::string& top = *std::min_element(folders.begin(), folders.end());
  const auto inside = [&](const std::string& folder) { return folder.starts_with(top); };
  return std::all_of(folders.begin(), folders.end(), inside) ? top : "";
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Archive>> Archive::Open(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(InputFile opened, files.Open(path));
  auto archive = std::make_shared<Archive>();
  archive->info_ = opened.info();
  auto read_at = [file = std::make_shared<InputFile>(std::move(opened))](uint64_t offset, MutableBytes into) {
    return file->ReadAt(offset, into);
  };
  SG_ASSIGN_OR_RETURN(archive->zip_, Within(path.string(), ZipFile::Open(archive->info_.size, read_at)));

  const std::string top = TopFolder(*archive->zip_);
  for (ZipFile::Member member : archive->zip_->members()) {
    member.name = WithSlashes(member.name);
    // What lies beside the project's folder, such as __MACOSX, is no part of it.
    if (!member.name.starts_with(top) || member.name == top) continue;
    member.name.erase(0, top.size());
    const auto [place, added] = archive->members_.try_emplace(KeyOf(member.name), member);
    if (added) archive->names_.push_back(member.name);
    place->second.index = member.index;
    place->second.entry = member.entry;
  }
  return archive;
}

absl::StatusOr<const ZipFile::Member*> Archive::MemberNamed(std::string_view name) const {
  const auto found = members_.find(KeyOf(name));
  if (found == members_.end()) return BadInput("it is missing from the project");
  return &found->second;
}

std::optional<Archive::Entry> Archive::Find(std::string_view name) const {
  const auto member = MemberNamed(name);
  return member.ok() ? std::optional((*member)->entry) : std::nullopt;
}

std::string Archive::StoredName(std::string_view name) const {
  const auto member = MemberNamed(name);
  return member.ok() ? (*member)->name : "";
}

absl::StatusOr<std::unique_ptr<EntryReader>> Archive::OpenEntry(std::string_view name) const {
  SG_ASSIGN_OR_RETURN(const ZipFile::Member* member, MemberNamed(name));
  return zip_->OpenInflated(*member);
}

absl::StatusOr<std::unique_ptr<EntryReader>> Archive::OpenCompressed(std::string_view name) const {
  SG_ASSIGN_OR_RETURN(const ZipFile::Member* member, MemberNamed(name));
  return zip_->OpenCompressed(*member);
}

absl::StatusOr<std::unique_ptr<ZipFile>> Archive::OpenNested(std::string_view name) const {
  SG_ASSIGN_OR_RETURN(const ZipFile::Member* member, MemberNamed(name));
  // A deflated entry cannot be sought in, so a step back starts it again. libzip takes only a few, and a
  // small entry is kept in memory to save even those.
  constexpr uint64_t kMostKeptBytes = 1 << 20;
  if (member->entry.size <= kMostKeptBytes) {
    const auto kept = std::make_shared<Buffer>(member->entry.size);
    SG_ASSIGN_OR_RETURN(const auto reader, zip_->OpenInflated(*member));
    SG_RETURN_IF_ERROR(reader->ReadExactly(kept->bytes()));
    return ZipFile::Open(kept->size(), [kept](uint64_t offset, MutableBytes into) {
      std::copy_n(kept->data() + offset, into.size(), into.data());
      return absl::OkStatus();
    });
  }
  auto read_at = [this, member, reader = std::shared_ptr<EntryReader>(), position = uint64_t{0}](
                     uint64_t offset, MutableBytes into) mutable -> absl::Status {
    if (!reader || offset < position) {
      SG_ASSIGN_OR_RETURN(reader, zip_->OpenInflated(*member));
      position = 0;
    }
    const uint64_t gap = offset - std::exchange(position, UINT64_MAX);
    SG_RETURN_IF_ERROR(reader->Skip(gap));
    SG_RETURN_IF_ERROR(reader->ReadExactly(into));
    position = offset + into.size();
    return absl::OkStatus();
  };
  return ZipFile::Open(member->entry.size, std::move(read_at));
}

}  // namespace swellgrid
