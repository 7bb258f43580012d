#include "core/stack/source_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/pinned_file.h"
#include "core/formats/image/decoder.h"
#include "core/stack/embedded/extract_cache.h"
#include "core/stack/embedded/inflated_frames.h"
#include "core/stack/scratch_file.h"

namespace swellgrid {
namespace {

constexpr size_t kPieceBytes = 256 << 10;
constexpr uint64_t kMebibyte = 1 << 20;

absl::Status Changed(const v1::SourceFile& file) {
  return BadInput("{}: the file changed after the run began; run it again", NameOf(file));
}

std::string KeyPrefixOf(const Archive& project) {
  return fmt::format("{} {} {} ", project.info().device, project.info().inode, project.info().modified_ns);
}

}  // namespace

std::string NameOf(const v1::SourceFile& file) {
  return file.archive_entry().empty() ? file.path() : file.path() + ": " + file.archive_entry();
}

absl::StatusOr<Source> SourceOpener::OpenAndPin(v1::SourceFile& file) const {
  if (file.archive_entry().empty()) {
    SG_ASSIGN_OR_RETURN(InputFile input, files_.Open(file.path()));
    file.set_size(input.info().size);
    file.set_modified_ns(input.info().modified_ns);
    return Source(std::make_shared<const InputFile>(std::move(input)));
  }
  const std::optional<Archive::Entry> entry = archive_->Find(file.archive_entry());
  if (!entry) return BadInput("{}: this embedded frame is listed, but is not in the project", NameOf(file));
  file.set_size(entry->size);
  file.set_archive_crc(entry->crc);
  return Open(file, 0);
}

absl::StatusOr<std::shared_ptr<const InputFile>> SourceOpener::OpenOnDisk(const v1::SourceFile& file) const {
  SG_ASSIGN_OR_RETURN(InputFile input, files_.Open(file.path()));
  SG_RETURN_IF_ERROR(CheckUnchanged(file, input.info()));
  return std::make_shared<const InputFile>(std::move(input));
}

absl::StatusOr<Source> SourceOpener::Open(const v1::SourceFile& file, int page) const {
  if (file.archive_entry().empty()) {
    SG_ASSIGN_OR_RETURN(auto input, OpenOnDisk(file));
    return Source(std::move(input));
  }
  if (page == 0 && FitsInMemory(file)) return InFile(NameOf(file), InflateInMemory(file));
  SG_ASSIGN_OR_RETURN(auto extracted,
                      ExtractOnce(KeyOf(file), [&] { return InFile(NameOf(file), Extract(file)); }));
  return Source(std::move(extracted));
}

bool SourceOpener::IsKept(const v1::SourceFile& file) const {
  return InflatedFrames::OfProcess().Holds(KeyOf(file));
}

bool SourceOpener::FitsInMemory(const v1::SourceFile& file) const {
  return file.size() <= std::min(frame_size_.pixels() * 8 + kMebibyte, 256 * kMebibyte);
}

std::string SourceOpener::KeyOf(const v1::SourceFile& file) const {
  return fmt::format("{}{} {} {}", KeyPrefixOf(*archive_), file.size(), file.archive_crc(),
                     file.archive_entry());
}

absl::StatusOr<std::unique_ptr<EntryReader>> SourceOpener::OpenEntry(const v1::SourceFile& file) const {
  const std::optional<Archive::Entry> entry = archive_->Find(file.archive_entry());
  if (!entry || entry->size != file.size() || entry->crc != file.archive_crc()) return Changed(file);
  return archive_->OpenEntry(file.archive_entry());
}

absl::StatusOr<Source> SourceOpener::InflateInMemory(const v1::SourceFile& file) const {
  thread_local Buffer scratch;
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<EntryReader> reader, OpenEntry(file));
  const MutableBytes contents = RoomIn(scratch, file.size());
  const std::string key = KeyOf(file);
  if (InflatedFrames::OfProcess().Read(key, contents)) return Source(contents);
  SG_RETURN_IF_ERROR(reader->ReadExactly(contents));
  // A file that deflating did not shrink is only copied.
  if (archive_->Find(file.archive_entry()).value_or(ZipEntry()).compressed_size < file.size())
    InflatedFrames::OfProcess().Keep(key, contents);
  return Source(contents);
}

absl::StatusOr<std::shared_ptr<const InputFile>> SourceOpener::Extract(const v1::SourceFile& file) const {
  if (file.size() > (frame_size_.pixels() * 32 + kMebibyte) * frame_count_ + 64 * kMebibyte) {
    return BadInput(
        "it has {} bytes for {} frames of {}, and the limit for an embedded file is 32 bytes a "
        "pixel and 1 MiB a frame, plus 64 MiB",
        file.size(), frame_count_, ToString(frame_size_));
  }
  SG_ASSIGN_OR_RETURN(ScratchFile scratch, ScratchFile::Create());
  bool started = false;
  SG_RETURN_IF_ERROR(Stream(file, [&](Bytes piece) {
    if (!std::exchange(started, true)) SG_RETURN_IF_ERROR(CheckSignature(piece));
    return scratch.Append(piece);
  }));
  SG_ASSIGN_OR_RETURN(InputFile extracted, scratch.Contents());
  return std::make_shared<const InputFile>(std::move(extracted));
}

absl::Status SourceOpener::Stream(const v1::SourceFile& file,
                                  const std::function<absl::Status(Bytes)>& visit) const {
  thread_local Buffer scratch;
  const auto each_piece = [&](const auto& read) {
    for (uint64_t offset = 0; offset < file.size(); offset += kPieceBytes) {
      const MutableBytes piece = RoomIn(scratch, std::min<uint64_t>(kPieceBytes, file.size() - offset));
      SG_RETURN_IF_ERROR(InFile(NameOf(file), read(offset, piece)));
      SG_RETURN_IF_ERROR(visit(piece));
    }
    return absl::OkStatus();
  };
  if (file.archive_entry().empty()) {
    SG_ASSIGN_OR_RETURN(Source source, Open(file, 0));
    return each_piece([&](uint64_t offset, MutableBytes piece) { return source.ReadAt(offset, piece); });
  }
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<EntryReader> reader, InFile(NameOf(file), OpenEntry(file)));
  if (FitsInMemory(file)) {
    const MutableBytes contents = RoomIn(scratch, file.size());
    if (InflatedFrames::OfProcess().Read(KeyOf(file), contents)) return visit(contents);
  }
  return each_piece([&](uint64_t, MutableBytes piece) { return reader->ReadExactly(piece); });
}

void KeepInflatedFrames() {
  // The rest of the disk may be wanted for the export.
  InflatedFrames::OfProcess().SetRoom(std::min(ScratchFile::FreeDiskBytes() / 20, 2048 * kMebibyte));
}

void ForgetInflatedFrames(const Archive& project) {
  InflatedFrames::OfProcess().Forget(KeyPrefixOf(project));
}

absl::StatusOr<std::shared_ptr<const Archive>> OpenArchiveOf(FileSystem& files, const v1::FrameTable& table) {
  for (const v1::SourceFile& file : table.files()) {
    if (!file.archive_entry().empty()) return Archive::Open(files, file.path());
  }
  return nullptr;
}

}  // namespace swellgrid
