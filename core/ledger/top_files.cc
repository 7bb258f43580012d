#include "core/ledger/top_files.h"

#include <algorithm>

#include "core/ledger/claim.h"
#include "core/ledger/nfs_steps.h"
#include "core/ledger/record.h"
#include "core/ledger/replacement.h"

namespace swellgrid {

TopFiles::TopFiles(FileSystem& files, Path folder, v1::Layout layout, Path staging_path, bool flush,
                   v1::ExportRecord record)
    : files_(files),
      folder_(std::move(folder)),
      layout_(layout),
      staging_path_(std::move(staging_path)),
      flush_(flush),
      staging_(files, staging_path_, flush),
      as_read_(record.SerializeAsString()),
      record_(std::move(record)) {}

absl::StatusOr<std::unique_ptr<TopFiles>> TopFiles::Open(FileSystem& files, const v1::ProjectPlan& project,
                                                         const v1::Claim& claim) {
  SG_RETURN_IF_ERROR(RenewClaim(files, project, claim));
  const Path staging = ClaimFolder(project, claim) / "assembly";
  SG_RETURN_IF_ERROR(files.RemoveTree(staging));
  SG_RETURN_IF_ERROR(files.EnsureFolder(staging));
  SG_ASSIGN_OR_RETURN(v1::ExportRecord record, ReadExportRecord(files, project.export_path()));
  return std::make_unique<TopFiles>(files, project.export_path(), project.request().settings().layout(),
                                    staging, claim.flush(), std::move(record));
}

const v1::RecordedFile* TopFiles::Recorded(v1::Output output) const {
  const auto found =
      std::find_if(record_.files().begin(), record_.files().end(),
                   [&](const v1::RecordedFile& file) { return file.written().output() == output; });
  return found == record_.files().end() ? nullptr : &*found;
}

bool TopFiles::IsOutdated(const v1::RecordedFile& file) const {
  return std::max(file.edition(), 1) < EditionOf(file.written().output(), layout_);
}

absl::Status TopFiles::CheckUpToDate(std::initializer_list<std::string_view> names, Part& part) const {
  for (const std::string_view name : names) {
    const auto file =
        std::find_if(record_.files().begin(), record_.files().end(),
                     [&](const v1::RecordedFile& entry) { return entry.written().path() == name; });
    Condition condition = Condition::kMissing;
    if (file != record_.files().end() && file->pin() == part.pin) {
      SG_ASSIGN_OR_RETURN(condition, ConditionOf(files_, folder_, *file));
    }
    const bool outdated = condition != Condition::kMissing && IsOutdated(*file);
    if (condition == Condition::kEdited) {
      part.notices.push_back(outdated || file->superseded()
                                 ? SupersededNotice(name)
                                 : fmt::format("edited since the export, and left so: {}", name));
    }
    if (outdated || condition == Condition::kMissing || condition == Condition::kDamaged) part.remade = true;
  }
  return absl::OkStatus();
}

absl::Status TopFiles::Publish(std::span<const Part> parts) {
  Replacement replacement(files_, folder_, record_.files(), flush_);
  const auto add = [&](const v1::WrittenFile& file, uint64_t pin) -> absl::Status {
    SG_ASSIGN_OR_RETURN(const FileInfo info, files_.LinkStat(staging_path_ / file.path()));
    v1::RecordedFile entry = EntryFor(file, info, pin, flush_);
    entry.set_edition(EditionOf(file.output(), layout_));
    return replacement.Add(staging_path_, entry);
  };
  absl::Status status;
  bool any_remade = false;
  for (const Part& part : parts) {
    status.Update(part.status);
    for (const v1::RecordedFile& file : record_.files()) {
      // An overview that could not be brought up to date would show old numbers as current.
      const bool outdated =
          !part.status.ok() && kOverviews.Has(part.output) && (file.pin() != part.pin || IsOutdated(file));
      if (outdated && file.written().output() == part.output) status.Update(replacement.Retire(file));
    }
    if (!part.remade || !part.status.ok()) continue;
    any_remade = true;
    absl::Status added;
    for (const v1::WrittenFile& file : staging_.written()) {
      if (file.output() == part.output) added.Update(add(file, part.pin));
    }
    status.Update(added);
    for (const v1::RecordedFile& file : record_.files()) {
      if (added.ok() && file.written().output() == part.output) status.Update(replacement.Retire(file));
    }
  }
  *record_.mutable_files() = replacement.entries();
  if (any_remade || record_.SerializeAsString() != as_read_) {
    status.Update(replacement.Apply(record_, staging_path_ / ".record", ExportRecordPath(folder_)));
  }
  return status;
}

}  // namespace swellgrid
