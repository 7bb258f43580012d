#include "core/ledger/replacement.h"

#include <algorithm>
#include <set>

#include "core/base/digest.h"
#include "core/ledger/nfs_steps.h"
#include "core/ledger/record.h"
#include "core/ledger/this_process.h"

namespace swellgrid {
namespace {

// After a power cut a file has the time of its last write that was saved, which is a little before the
// recorded one.
constexpr int64_t kLongestWriteNs = 60'000'000'000;

absl::StatusOr<bool> HasContents(FileSystem& files, const Path& path, const FileInfo& info,
                                 const v1::WrittenFile& contents) {
  if (info.kind != FileInfo::Kind::kFile || info.size != contents.size()) return false;
  SG_ASSIGN_OR_RETURN(const InputFile file, files.Open(path));
  const Buffer buffer(std::min<uint64_t>(info.size + 1, 256 << 10));
  Checksum checksum;
  for (uint64_t offset = 0; offset < info.size; offset += buffer.size()) {
    const MutableBytes part = buffer.bytes().first(std::min<uint64_t>(buffer.size(), info.size - offset));
    SG_RETURN_IF_ERROR(file.ReadAt(offset, part));
    checksum.Add(part);
  }
  return checksum.value() == contents.checksum();
}

bool SameContents(const v1::RecordedFile& a, const v1::RecordedFile& b) {
  return a.written().size() == b.written().size() && a.written().checksum() == b.written().checksum();
}

}  // namespace

absl::StatusOr<Condition> ConditionOf(FileSystem& files, const Path& folder, const v1::RecordedFile& file) {
  const Path path = folder / file.written().path();
  SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> info, StatIfThere(files, path));
  if (!info) return Condition::kMissing;
  if (info->kind != FileInfo::Kind::kFile) return Condition::kEdited;
  const bool reached_disk = file.unflushed_in() == 0 || file.unflushed_in() == ThisBoot();
  const int64_t older_by_ns = file.modified_ns() - info->modified_ns;
  // A superseded file that the user has put back as it was written is ours again, and out of date.
  const Condition whole = file.superseded() ? Condition::kDamaged : Condition::kIntact;
  if (reached_disk && older_by_ns == 0 && info->size == file.written().size()) return whole;
  SG_ASSIGN_OR_RETURN(const bool same, HasContents(files, path, *info, file.written()));
  if (same) return whole;
  const bool untouched = older_by_ns >= 0 && older_by_ns < kLongestWriteNs;
  return !reached_disk && untouched ? Condition::kDamaged : Condition::kEdited;
}

v1::RecordedFile EntryFor(const v1::WrittenFile& written, const FileInfo& info, uint64_t pin, bool flushed) {
  v1::RecordedFile entry;
  *entry.mutable_written() = written;
  entry.set_modified_ns(info.modified_ns);
  entry.set_pin(pin);
  entry.set_unflushed_in(flushed ? 0 : ThisBoot());
  return entry;
}

absl::Status EditedFileInTheWay(const Path& path) {
  return BadInput(
      "{} was edited after swellgrid wrote it, so it is never replaced; move it away to get a new one",
      path.string());
}

Replacement::Replacement(FileSystem& files, Path folder, const RecordedFiles& recorded, bool flush)
    : files_(files), folder_(std::move(folder)), flush_(flush) {
  for (const v1::RecordedFile& file : recorded) entries_[file.written().path()].file = file;
}

absl::StatusOr<Replacement::Step> Replacement::StepFor(const v1::RecordedFile& arriving) const {
  const Path path = folder_ / arriving.written().path();
  const auto found = entries_.find(arriving.written().path());
  const v1::RecordedFile* old = found == entries_.end() ? nullptr : &found->second.file;
  if (old != nullptr) {
    SG_ASSIGN_OR_RETURN(const Condition condition, ConditionOf(files_, folder_, *old));
    if (condition == Condition::kMissing) return Step::kMoveIn;
    if (condition == Condition::kDamaged) return Step::kReplace;
    if (condition == Condition::kIntact) {
      return SameContents(*old, arriving) && (old->unflushed_in() == 0 || !flush_) ? Step::kKeepSame
                                                                                   : Step::kReplace;
    }
    if (old->pin() == arriving.pin() || SameContents(*old, arriving)) return Step::kKeepEdited;
  }
  SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> info, StatIfThere(files_, path));
  if (!info) return Step::kMoveIn;
  // A power cut that took the record leaves files that are whole or empty. Replacing either loses nothing.
  SG_ASSIGN_OR_RETURN(const bool same, HasContents(files_, path, *info, arriving.written()));
  if (same || (old == nullptr && info->kind == FileInfo::Kind::kFile && info->size == 0))
    return Step::kReplace;
  if (old != nullptr) return EditedFileInTheWay(path);
  return BadInput(
      "{} is in the way: swellgrid has no record of writing it, so it is never replaced; move it away",
      path.string());
}

absl::Status Replacement::Add(const Path& staging, const v1::RecordedFile& arriving) {
  const std::string& path = arriving.written().path();
  SG_ASSIGN_OR_RETURN(const Step step, StepFor(arriving));
  if (step == Step::kKeepSame || step == Step::kKeepEdited) {
    Entry& entry = entries_[path];
    entry.file.mutable_written()->set_output(arriving.written().output());
    entry.file.set_pin(arriving.pin());
    entry.file.set_edition(arriving.edition());
    entry.file.set_superseded(!SameContents(entry.file, arriving));
    entry.added = true;
    return absl::OkStatus();
  }
  SG_RETURN_IF_ERROR(files_.LinkStat(staging / path).status());
  if (step == Step::kReplace) removals_.emplace_back(path);
  moves_.emplace_back(staging / path, path);
  entries_[path] = {.file = arriving, .added = true};
  return absl::OkStatus();
}

absl::Status Replacement::Retire(const v1::RecordedFile& old) {
  const auto found = entries_.find(old.written().path());
  if (found == entries_.end() || found->second.added) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const Condition condition, ConditionOf(files_, folder_, old));
  if (condition == Condition::kIntact || condition == Condition::kDamaged)
    removals_.emplace_back(found->first);
  entries_.erase(found);
  return absl::OkStatus();
}

absl::Status Replacement::Apply(const google::protobuf::MessageLite& record, const Path& draft,
                                const Path& record_path) {
  // First, so that a full disk or a lost claim stops us before anything is removed.
  SG_RETURN_IF_ERROR(WriteRecord(files_, record, draft, flush_));
  SG_RETURN_IF_ERROR(RemoveOld());
  SG_RETURN_IF_ERROR(Move(files_, draft, record_path));
  if (flush_) SG_RETURN_IF_ERROR(files_.FlushFolder(record_path.parent_path()));
  return MoveIn();
}

absl::Status Replacement::RemoveOld() {
  // The files at the top, which sum up the rest, go first and arrive last.
  std::partition(removals_.begin(), removals_.end(),
                 [](const Path& path) { return !path.has_parent_path(); });
  std::set<Path, std::greater<>> folders;
  for (const Path& path : removals_) {
    SG_RETURN_IF_ERROR(RemoveIfThere(files_, folder_ / path));
    folders.insert(path.parent_path());
  }
  for (const Path& folder : folders) {
    if (flush_) SG_RETURN_IF_ERROR(files_.FlushFolder(folder_ / folder));
  }
  for (const auto& [from, path] : moves_) folders.erase(path.parent_path());
  for (const Path& folder : folders) {
    // It stays if anything is left in it.
    if (!folder.empty()) files_.RemoveFolder(folder_ / folder).IgnoreError();
  }
  return absl::OkStatus();
}

RecordedFiles Replacement::entries() const {
  RecordedFiles files;
  for (const auto& [path, entry] : entries_) *files.Add() = entry.file;
  return files;
}

absl::Status Replacement::MoveIn() {
  std::partition(moves_.begin(), moves_.end(),
                 [](const auto& move) { return move.second.has_parent_path(); });
  std::set<Path> folders = {folder_};
  for (const auto& [from, path] : moves_) {
    Path folder = folder_;
    for (const Path& name : path.parent_path()) {
      folder /= name;
      if (folders.insert(folder).second) SG_RETURN_IF_ERROR(files_.EnsureFolder(folder));
    }
    SG_RETURN_IF_ERROR(Move(files_, from, folder_ / path));
  }
  for (const Path& folder : folders) {
    if (flush_) SG_RETURN_IF_ERROR(files_.FlushFolder(folder));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
