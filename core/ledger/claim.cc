#include "core/ledger/claim.h"

#include "core/ledger/nfs_steps.h"
#include "core/ledger/record.h"
#include "core/ledger/replacement.h"
#include "core/ledger/this_process.h"

// The lock is the folder .swellgrid/lock, with one folder in it that is named after its owner. An owner takes
// it by renaming a folder that it has prepared, which succeeds only while the lock is missing or empty. A
// dead owner is displaced by renaming its own folder away, so two who try at once cannot displace each other.

namespace swellgrid {
namespace {

constexpr std::string_view kOwnerFile = "owner";
constexpr std::string_view kLeftoverPrefix = "spare-";

Path LockOf(const Path& export_path) { return export_path / kHiddenFolder / "lock"; }

// A name beside the lock that Sweep removes.
Path Spare(const Path& export_path, std::string_view purpose, std::string_view owner) {
  return export_path / kHiddenFolder / fmt::format("{}{}-{}", kLeftoverPrefix, purpose, owner);
}

absl::Status RemoveLeftovers(FileSystem& files, const Path& export_path) {
  const Path hidden = export_path / kHiddenFolder;
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files.List(hidden));
  absl::Status swept;
  for (const std::string& name : names) {
    if (name.starts_with(kLeftoverPrefix)) swept.Update(files.RemoveTree(hidden / name));
  }
  return swept;
}

// The names of the lock's owners, if all are dead at the time `now_ns`.
absl::StatusOr<std::vector<std::string>> DeadOwners(FileSystem& files, const Path& export_path,
                                                    int64_t now_ns) {
  const Path lock = LockOf(export_path);
  absl::StatusOr<std::vector<std::string>> names = files.List(lock);
  if (absl::IsNotFound(names.status())) return std::vector<std::string>();
  SG_RETURN_IF_ERROR(names.status());
  for (const std::string& name : *names) {
    SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> beat, StatIfThere(files, lock / name));
    if (!beat || std::chrono::nanoseconds(now_ns - beat->modified_ns) > kClaimExpiry) continue;
    v1::LockOwner owner;
    const bool known =
        owner.ParseFromString(files.ReadFile(lock / name / kOwnerFile).value_or("")) && owner.pid() > 0;
    if (known && HasEnded(owner)) continue;
    return absl::FailedPreconditionError(
        fmt::format("another swellgrid{} is writing into {}; wait for it, or for {} s after it has died",
                    known ? fmt::format(" (process {} on {})", owner.pid(), owner.host()) : "",
                    export_path.string(), kClaimExpiry.count()));
  }
  return names;
}

absl::Status WriteOwner(FileSystem& files, const Path& path) {
  return files.WriteFile(path, AsBytes(ThisProcess().SerializeAsString()));
}

absl::Status TakeLock(FileSystem& files, const Path& export_path, const std::string& owner,
                      const Path& offer) {
  SG_RETURN_IF_ERROR(files.RemoveTree(offer));
  SG_RETURN_IF_ERROR(files.MakeFolders(offer / owner));
  SG_RETURN_IF_ERROR(WriteOwner(files, offer / owner / kOwnerFile));
  // Heartbeats bear the file server's time, so they are held against it and not against this host's.
  SG_ASSIGN_OR_RETURN(const FileInfo now, files.LinkStat(offer));
  const Path lock = LockOf(export_path);
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> dead, DeadOwners(files, export_path, now.modified_ns));
  for (const std::string& name : dead) {
    const absl::Status displaced = Move(files, lock / name, Spare(export_path, "dead-" + name, owner));
    if (!absl::IsNotFound(displaced)) SG_RETURN_IF_ERROR(displaced);
  }
  // Windows shares cannot rename over an empty folder.
  files.RemoveFolder(lock).IgnoreError();
  return Move(files, offer, lock);
}

absl::Status TakeAgain(FileSystem& files, const Path& folder) {
  const Path draft = folder / "next-owner";
  SG_RETURN_IF_ERROR(RemoveIfThere(files, draft));
  SG_RETURN_IF_ERROR(WriteOwner(files, draft));
  return Move(files, draft, folder / kOwnerFile);
}

absl::Status MarkAsTheProjects(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim) {
  SG_ASSIGN_OR_RETURN(v1::ExportRecord record, ReadExportRecord(files, project.export_path()));
  const std::string& path = record.project().path();
  if (!path.empty() && path != project.recorded_path() && path != project.identity().path()) {
    return BadInput("{} has meanwhile become the export of another project", project.export_path());
  }
  if (record.project().SerializeAsString() == project.identity().SerializeAsString()) return absl::OkStatus();
  Replacement replacement(files, project.export_path(), record.files(), claim.flush());
  if (project.has_identity()) *record.mutable_project() = project.identity();
  const Path draft = ClaimFolder(project, claim) / "record";
  SG_RETURN_IF_ERROR(RemoveIfThere(files, draft));
  return replacement.Apply(record, draft, ExportRecordPath(project.export_path()));
}

}  // namespace

std::string Attempt::JobName() const {
  return kind == v1::JOB_KIND_EVENT ? std::to_string(index)
                                    : fmt::format("{}_{}", v1::JobKind_Name(kind), index);
}

absl::Status ClaimExport(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim) {
  const Path export_path = project.export_path();
  SG_RETURN_IF_ERROR(files.MakeFolders(export_path));
  SG_RETURN_IF_ERROR(Within("cannot write into the export", files.EnsureFolder(export_path / kHiddenFolder)));
  SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> held, StatIfThere(files, ClaimFolder(project, claim)));
  if (held) {
    SG_RETURN_IF_ERROR(TakeAgain(files, ClaimFolder(project, claim)));
    return MarkAsTheProjects(files, project, claim);
  }
  const Path offer = Spare(export_path, "offer", claim.owner());
  if (const absl::Status taken = TakeLock(files, export_path, claim.owner(), offer); !taken.ok()) {
    files.RemoveTree(offer).IgnoreError();
    // Losing a race for the lock shows as an error of the file system's, which would not tell the user much.
    SG_RETURN_IF_ERROR(CheckUnclaimed(files, export_path));
    return Within("cannot write into the export", taken);
  }
  // A displaced owner may still be writing there. What is left goes when the claim is released.
  RemoveLeftovers(files, export_path).IgnoreError();
  const absl::Status marked = MarkAsTheProjects(files, project, claim);
  if (!marked.ok()) ReleaseClaim(files, project, claim).IgnoreError();
  return marked;
}

absl::Status RenewClaim(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim) {
  const Path beat = ClaimFolder(project, claim) / "beat";
  const absl::Status made = files.EnsureFolder(beat);
  if (absl::IsNotFound(made)) {
    return absl::NotFoundError(
        fmt::format("the lock on {} was removed, or taken by another run", project.export_path()));
  }
  SG_RETURN_IF_ERROR(made);
  files.RemoveFolder(beat).IgnoreError();
  return absl::OkStatus();
}

absl::Status ReleaseClaim(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim) {
  const Path export_path = project.export_path();
  const Path released = Spare(export_path, "released", claim.owner());

  // Renamed first, so that a job which is still running can add nothing, and the next owner need not wait.
  if (!Move(files, ClaimFolder(project, claim), released).ok()) {
    SG_RETURN_IF_ERROR(files.RemoveTree(ClaimFolder(project, claim)));
  }
  files.RemoveFolder(LockOf(export_path)).IgnoreError();
  const absl::Status swept = RemoveLeftovers(files, export_path);
  return absl::IsNotFound(swept) ? absl::OkStatus() : swept;
}

absl::Status CheckUnclaimed(FileSystem& files, const Path& export_path) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return DeadOwners(files, export_path, now.count()).status();
}

Path ClaimFolder(const v1::ProjectPlan& project, const v1::Claim& claim) {
  return LockOf(project.export_path()) / claim.owner();
}

Path StagingPath(const v1::ProjectPlan& project, const v1::Claim& claim, Attempt attempt) {
  return ClaimFolder(project, claim) / fmt::format("staging-{}-{}", attempt.JobName(), attempt.number);
}

absl::Status MakeStaging(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                         Attempt attempt) {
  const Path staging = StagingPath(project, claim, attempt);
  absl::Status made = files.MakeFolder(staging);
  if (absl::IsNotFound(made)) SG_RETURN_IF_ERROR(RenewClaim(files, project, claim));
  if (!absl::IsAlreadyExists(made)) return made;
  SG_RETURN_IF_ERROR(files.RemoveTree(staging));
  return files.EnsureFolder(staging);
}

absl::Status DiscardStaging(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                            Attempt attempt) {
  return files.RemoveTree(StagingPath(project, claim, attempt));
}

}  // namespace swellgrid
