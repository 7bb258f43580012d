#include "coordinator/queue/destination.h"

#include <mutex>

#include "absl/strings/str_split.h"
#include "coordinator/jobs/job_kinds.h"
#include "coordinator/jobs/result_folder.h"
#include "core/ledger/record.h"

namespace swellgrid {
namespace {

class ExportDestination : public Destination {
 public:
  ExportDestination(UserFiles& user_files, const v1::SubmissionRecord& record, v1::ProjectPlan head)
      : user_files_(user_files),
        roots_(record.roots()),
        files_(user_files.FilesWithin(roots_)),
        head_(std::move(head)),
        marker_(record.marker()),
        claim_(user_files.ClaimOf(record)) {}

  absl::Status Keep() override {
    const std::scoped_lock lock(mutex_);
    if (released_) return absl::OkStatus();
    return claimed_ ? RenewClaim(*files_, head_, claim_) : Claim();
  }

  absl::Status Release() override {
    const std::scoped_lock lock(mutex_);
    released_ = true;
    return ReleaseClaim(*files_, head_, claim_);
  }

  void Withdraw() override {
    if (claimed_ && !made_.empty()) {
      // Unless another run slipped in before the claim, the record is the claim's own.
      const auto record = ReadExportRecord(*files_, head_.export_path());
      if (record.ok() && record->files().empty())
        files_->RemoveFile(ExportRecordPath(head_.export_path())).IgnoreError();
    }
    Release().IgnoreError();
    for (const Path& folder : made_) files_->RemoveFolder(folder).IgnoreError();
  }

  absl::StatusOr<v1::Assignment> Stage(const v1::ProjectPlan& plan, Attempt attempt) override {
    {
      const std::scoped_lock lock(mutex_);
      SG_RETURN_IF_ERROR(Claim());
      // An assignment may be sent twice, and the worker may already be writing.
      if (!files_->LinkStat(StagingOf(attempt)).ok())
        SG_RETURN_IF_ERROR(MakeStaging(*files_, head_, claim_, attempt));
    }
    v1::Assignment assignment;
    *assignment.mutable_job() = JobOf(plan, claim_, attempt);
    assignment.set_marker_path(MarkerPath().string());
    assignment.set_marker(marker_);
    *assignment.mutable_roots() = roots_;
    return assignment;
  }

  absl::Status Receive(Attempt /*attempt*/) override { return absl::OkStatus(); }

  Path StagingOf(Attempt attempt) const override { return StagingPath(head_, claim_, attempt); }

  absl::Status Publish(const v1::ProjectPlan& plan, Attempt attempt, const v1::JobResult& result) override {
    SG_RETURN_IF_ERROR(ClaimLocking());
    return RowOf(attempt.kind).publish(*files_, plan, claim_, attempt, result);
  }

  absl::StatusOr<v1::ProjectPlan> NextStage(const v1::ProjectPlan& plan, std::stop_token stop) override {
    SG_RETURN_IF_ERROR(ClaimLocking());
    return user_files_.NextStage(roots_, plan, claim_, ClaimFolder(head_, claim_), std::move(stop));
  }

  v1::ProjectOutcome Assemble(const v1::ProjectPlan& plan, v1::ProjectOutcome outcome,
                              std::stop_token stop) override {
    if (const absl::Status claimed = ClaimLocking(); !claimed.ok()) {
      outcome.set_error(Message(Within(plan.name(), claimed)));
      return outcome;
    }
    return user_files_.Assemble(roots_, plan, claim_, std::move(outcome), std::move(stop));
  }

 private:
  Path MarkerPath() const { return ClaimFolder(head_, claim_) / "marker"; }

  absl::Status ClaimLocking() {
    const std::scoped_lock lock(mutex_);
    return Claim();
  }

  // Once in each process.
  absl::Status Claim() {
    if (released_) return absl::CancelledError("the export was released");
    if (claimed_) return absl::OkStatus();
    made_.clear();
    for (Path folder = Path(head_.export_path()) / kHiddenFolder;
         folder.has_relative_path() && absl::IsNotFound(files_->LinkStat(folder).status());
         folder = folder.parent_path()) {
      made_.push_back(folder);
    }
    SG_RETURN_IF_ERROR(ClaimExport(*files_, head_, claim_));
    if (files_->ReadFile(MarkerPath()).value_or("") != marker_) {
      SG_RETURN_IF_ERROR(files_->RemoveTree(MarkerPath()));
      SG_RETURN_IF_ERROR(files_->WriteFile(MarkerPath(), AsBytes(marker_)));
    }
    claimed_ = true;
    return absl::OkStatus();
  }

  UserFiles& user_files_;
  const Roots roots_;
  const std::shared_ptr<FileSystem> files_;
  const v1::ProjectPlan head_;
  const std::string marker_;
  const v1::Claim claim_;

  std::mutex mutex_;
  // The folders that were missing before the claim, the innermost first.
  std::vector<Path> made_;
  bool claimed_ = false;
  bool released_ = false;
};

class HeldDestination : public Destination {
 public:
  HeldDestination(UserFiles& user_files, Path held, std::string id, int project)
      : user_files_(user_files), held_(std::move(held)), id_(std::move(id)), project_(project) {}

  absl::Status Keep() override { return absl::OkStatus(); }

  absl::Status Release() override {
    const std::scoped_lock lock(mutex_);
    released_ = true;
    return files_.RemoveTree(StagingOf({}).parent_path());
  }

  absl::StatusOr<v1::Assignment> Stage(const v1::ProjectPlan& plan, Attempt attempt) override {
    v1::Assignment assignment;
    *assignment.mutable_job() = JobOf(plan, v1::Claim(), attempt);
    assignment.mutable_job()->clear_staging_path();
    return assignment;
  }

  absl::Status Receive(Attempt attempt) override {
    const std::scoped_lock lock(mutex_);
    if (released_) return absl::FailedPreconditionError("the submission has ended");
    SG_RETURN_IF_ERROR(files_.MakeFolders(StagingOf(attempt)));
    if (flushed_) return absl::OkStatus();
    for (const Path& folder : {held_ / id_, held_, held_.parent_path()})
      SG_RETURN_IF_ERROR(files_.FlushFolder(folder));
    flushed_ = true;
    return absl::OkStatus();
  }

  Path StagingOf(Attempt attempt) const override {
    return ResultOf({}).parent_path() / "staging" / fmt::format("{}.{}", attempt.JobName(), attempt.number);
  }

  absl::Status Publish(const v1::ProjectPlan& /*plan*/, Attempt attempt,
                       const v1::JobResult& result) override {
    if (result.files().empty()) return absl::OkStatus();
    return MoveResultFolder(files_, StagingOf(attempt), ResultOf(attempt), result, /*flush=*/true);
  }

  absl::StatusOr<v1::ProjectPlan> NextStage(const v1::ProjectPlan& plan, std::stop_token stop) override {
    const Path results = ResultOf({}).parent_path();
    Roots roots;
    roots.Add()->set_base(results.string());
    // The export is on the client's disk.
    v1::ProjectPlan without_export = plan;
    without_export.clear_export_path();
    SG_ASSIGN_OR_RETURN(v1::ProjectPlan next,
                        user_files_.NextStage(roots, without_export, v1::Claim(), results, std::move(stop)));
    next.set_export_path(plan.export_path());
    return next;
  }

  // The client assembles the export when it fetches.
  v1::ProjectOutcome Assemble(const v1::ProjectPlan& /*plan*/, v1::ProjectOutcome outcome,
                              std::stop_token /*stop*/) override {
    return outcome;
  }

 private:
  Path ResultOf(Attempt attempt) const { return HeldResultPath(held_, id_, project_, attempt); }

  UserFiles& user_files_;
  FileSystem& files_ = LocalFileSystem();
  const Path held_;
  const std::string id_;
  const int project_;

  std::mutex mutex_;
  // The folders that lead to the results.
  bool flushed_ = false;
  bool released_ = false;
};

}  // namespace

std::unique_ptr<Destination> MakeExportDestination(UserFiles& user_files, const v1::SubmissionRecord& record,
                                                   v1::ProjectPlan head) {
  return std::make_unique<ExportDestination>(user_files, record, std::move(head));
}

std::unique_ptr<Destination> MakeHeldDestination(UserFiles& user_files, const Path& held,
                                                 const std::string& id, int project) {
  return std::make_unique<HeldDestination>(user_files, held, id, project);
}

Path HeldResultPath(const Path& held, const std::string& id, int project, Attempt attempt) {
  return held / id / std::to_string(project) / attempt.JobName();
}

absl::Status CheckStagedName(const std::string& name) {
  for (const absl::string_view part : absl::StrSplit(name, '/')) {
    if (part.empty() || part == "." || part == ".." || part.find('\0') != absl::string_view::npos) {
      return BadInput("the worker named a file outside its folder: {}", name);
    }
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
