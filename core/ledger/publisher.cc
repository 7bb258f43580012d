#include "core/ledger/publisher.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/process/heap.h"
#include "core/base/version.h"
#include "core/ledger/nfs_steps.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/ledger/replacement.h"

namespace swellgrid {
namespace {

// A staging folder, held against the list of files that a worker sent.
class StagedFiles {
 public:
  StagedFiles(FileSystem& files, Path root) : files_(files), root_(std::move(root)) {}

  absl::Status Expect(const v1::WrittenFile& file) {
    const Path path = file.path();
    const bool plain = !path.empty() && path.is_relative() && path.has_filename() &&
                       path.lexically_normal().string() == file.path() && *path.begin() != ".." &&
                       path != "." && *path.begin() != kEventRecordName &&
                       file.path().find('\0') == std::string::npos;
    if (!plain || !listed_.try_emplace(file.path(), Listed{file.size()}).second) {
      return BadInput("the worker listed a file that it may not write: {}", file.path());
    }
    for (Path folder = path.parent_path(); !folder.empty() && folders_.insert(folder.string()).second;) {
      folder = folder.parent_path();
    }
    return absl::OkStatus();
  }

  // Looks at each listed file that is there, and removes all that is not listed.
  absl::Status Check(const std::string& below = "") {
    SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files_.List(root_ / below));
    for (const std::string& name : names) {
      const std::string path = below.empty() ? name : fmt::format("{}/{}", below, name);
      const auto file = listed_.find(path);
      if (file == listed_.end() && !folders_.contains(path)) {
        SG_RETURN_IF_ERROR(files_.RemoveTree(root_ / path));
        continue;
      }
      SG_ASSIGN_OR_RETURN(const FileInfo info, files_.LinkStat(root_ / path));
      if (file == listed_.end() && info.kind == FileInfo::Kind::kFolder) {
        SG_RETURN_IF_ERROR(Check(path));
      } else if (file != listed_.end() && info.kind == FileInfo::Kind::kFile &&
                 info.size == file->second.size) {
        file->second.found = info;
      } else {
        return absl::DataLossError(fmt::format("{} is not as the worker listed it", path));
      }
    }
    return absl::OkStatus();
  }

  const std::optional<FileInfo>& Found(const std::string& path) const { return listed_.at(path).found; }

 private:
  struct Listed {
    uint64_t size = 0;
    std::optional<FileInfo> found;
  };

  FileSystem& files_;
  const Path root_;
  // By views of the worker's list, which outlives this.
  std::map<std::string_view, Listed> listed_;
  std::set<std::string> folders_;
};

// The metrics' summary lasts as long as the metrics do, whereas every job writes the event's summary anew.
v1::Output RecordedUnder(const v1::WrittenFile& file, OutputSet made) {
  const OutputSet metrics = made & kMetricOutputs;
  const bool with_metrics = file.output() == v1::OUTPUT_SUMMARY && Path(file.path()).has_parent_path();
  if (with_metrics && !metrics.empty()) return metrics.List().front();
  const OutputSet analysis = made & kAnalysisOutputs;
  const bool with_analysis =
      file.output() == v1::OUTPUT_SUMMARY && !file.path().starts_with("event_summary.");
  return with_analysis && !analysis.empty() ? analysis.List().front() : file.output();
}

// Removes the export's manifests, cohort table and report, once for each claim. Were the run to stop
// half-way, they would show the old numbers beside the new files. The record goes on listing them, as
// missing.
absl::Status WithdrawOverviews(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim) {
  const Path done = ClaimFolder(project, claim) / "overviews-withdrawn";
  if (files.LinkStat(done).ok()) return absl::OkStatus();
  const Path top = project.export_path();
  SG_ASSIGN_OR_RETURN(const v1::ExportRecord record, ReadExportRecord(files, top));
  for (const v1::RecordedFile& file : record.files()) {
    if (!kOverviews.Has(file.written().output())) continue;
    const absl::StatusOr<Condition> condition = ConditionOf(files, top, file);
    // The publishing of another event has just removed it.
    if (absl::IsNotFound(condition.status())) continue;
    SG_RETURN_IF_ERROR(condition.status());
    if (*condition != Condition::kEdited)
      SG_RETURN_IF_ERROR(RemoveIfThere(files, top / file.written().path()));
  }
  if (claim.flush()) SG_RETURN_IF_ERROR(files.FlushFolder(top));
  return files.EnsureFolder(done);
}

v1::JobResult WithoutFiles(v1::JobResult result) {
  // Clearing them would keep their memory.
  result.mutable_files()->DeleteSubrange(0, result.files_size());
  return result;
}

class Publication {
 public:
  Publication(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim, Attempt attempt,
              const v1::JobResult& result)
      : files_(files),
        project_(project),
        claim_(claim),
        event_(project.events(attempt.index)),
        result_(result),
        overwrite_(project.request().overwrite()),
        flush_(claim.flush()),
        staging_(StagingPath(project, claim, attempt)),
        folder_(Path(project.export_path()) / event_.outcome().folder()),
        made_(OutputSet::Of(event_.job().outputs()) | OutputSet{v1::OUTPUT_SUMMARY}),
        replaced_((made_.HasAny(kMetricOutputs) ? made_ | kMetricOutputs : made_) |
                  OutputSet::Of(event_.replaced())) {}

  absl::Status Run() {
    SG_RETURN_IF_ERROR(Inspect());
    SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> existing, StatIfThere(files_, folder_));
    if (existing && existing->kind != FileInfo::Kind::kFolder)
      return BadInput("{} is in the way", folder_.string());
    if (existing) return Merge();
    if (absent_.empty()) return PublishWhole();
    return absl::DataLossError(fmt::format("{} is gone from {}", absent_, staging_.string()));
  }

 private:
  // Holds the staging folder against the worker's list, and makes the record's entries.
  absl::Status Inspect() {
    StagedFiles staged(files_, staging_);
    for (const v1::WrittenFile& file : result_.files()) SG_RETURN_IF_ERROR(staged.Expect(file));
    SG_ASSIGN_OR_RETURN(const std::optional<FileInfo> staging, StatIfThere(files_, staging_));
    if (staging && staging->kind != FileInfo::Kind::kFolder)
      return BadInput("{} is not a folder", staging_.string());
    still_staged_ = staging.has_value();
    if (still_staged_) SG_RETURN_IF_ERROR(staged.Check());
    // By now the call that brought the list has freed its own copies.
    ReturnFreedMemory(result_.files_size());
    unlisted_result_ = WithoutFiles(result_);
    for (const v1::WrittenFile& file : result_.files()) {
      const std::optional<FileInfo>& found = staged.Found(file.path());
      const v1::Output output = RecordedUnder(file, made_);
      v1::RecordedFile& entry = *arriving_.Add();
      entry = EntryFor(file, found.value_or(FileInfo{}), PinOf(event_.pins(), output), flush_);
      entry.mutable_written()->set_output(output);
      if (!found) absent_ = file.path();
    }
    return absl::OkStatus();
  }

  absl::Status PublishWhole() {
    v1::EventRecord record;
    AddJob(record);
    *record.mutable_files() = std::move(arriving_);
    SG_RETURN_IF_ERROR(WriteRecord(files_, record, staging_ / kEventRecordName, flush_));
    if (flush_) SG_RETURN_IF_ERROR(files_.FlushFolder(staging_));
    SG_RETURN_IF_ERROR(Move(files_, staging_, folder_));
    return flush_ ? files_.FlushFolder(folder_.parent_path()) : absl::OkStatus();
  }

  absl::Status Merge() {
    SG_ASSIGN_OR_RETURN(v1::EventRecord record, ReadEventRecord(files_, folder_));
    // Admission has seen to this, unless another run came between it and the claim.
    const RecordedOutputs held = OutputsOf(record, event_.pins(), project_.request().settings().layout());
    if (const OutputSet stale = held.stale & replaced_; !stale.empty() && !overwrite_)
      return absl::InvalidArgumentError(NeedsOverwrite(held.changed, WordsOf(stale)));
    Replacement replacement(files_, folder_, record.files(), flush_);
    for (const v1::RecordedFile& file : arriving_) SG_RETURN_IF_ERROR(replacement.Add(staging_, file));
    // Every file is in place, so an earlier call got as far as its last step.
    if (!still_staged_) return flush_ ? files_.FlushFolder(folder_.parent_path()) : absl::OkStatus();
    for (const v1::RecordedFile& file : record.files()) {
      if (replaced_.Has(file.written().output())) SG_RETURN_IF_ERROR(replacement.Retire(file));
    }
    if (!event_.replaced().empty()) SG_RETURN_IF_ERROR(WithdrawOverviews(files_, project_, claim_));
    for (v1::RecordedJob& job : *record.mutable_jobs()) TrimEarlierJob(held.outdated, job);
    AddJob(record);
    *record.mutable_files() = replacement.entries();
    SG_RETURN_IF_ERROR(replacement.Apply(record, staging_ / kEventRecordName, folder_ / kEventRecordName));
    // Releasing the claim removes whatever this leaves.
    files_.RemoveTree(staging_).IgnoreError();
    return absl::OkStatus();
  }

  // Takes from an earlier job what this one replaces. Its figures go too if this one measures again: where
  // the new job finds no figure, the old one must not stand in.
  void TrimEarlierJob(OutputSet outdated, v1::RecordedJob& job) const {
    const OutputSet made = OutputSet::Of(job.outputs());
    const std::vector<v1::Output> left = (made - replaced_).List();
    job.mutable_outputs()->Assign(left.begin(), left.end());
    if (made_.HasAny(kMetricOutputs | PartOutputs())) job.mutable_result()->clear_figures();
    if (made.HasAny(outdated & replaced_)) job.mutable_result()->clear_notices();
    auto& notices = *job.mutable_result()->mutable_notices();
    const auto no_longer_holds = [&](const std::string& notice) {
      return made_.Has(v1::OUTPUT_MOVIE) && notice.starts_with(kNoMovieNotice);
    };
    notices.erase(std::remove_if(notices.begin(), notices.end(), no_longer_holds), notices.end());
    AdoptSample(event_.pins(), *job.mutable_pins());
  }

  void AddJob(v1::EventRecord& record) const {
    auto& jobs = *record.mutable_jobs();
    jobs.erase(
        std::remove_if(jobs.begin(), jobs.end(), [](const auto& job) { return job.outputs().empty(); }),
        jobs.end());
    v1::RecordedJob& job = *jobs.Add();
    for (const v1::Output output : made_.List()) job.add_outputs(output);
    *job.mutable_pins() = event_.pins();
    // A coordinator takes only workers of its own release.
    job.set_release(Version());
    *job.mutable_result() = unlisted_result_;
    record.set_event_label(event_.outcome().label());
  }

  FileSystem& files_;
  const v1::ProjectPlan& project_;
  const v1::Claim& claim_;
  const v1::EventPlan& event_;
  const v1::JobResult& result_;
  const bool overwrite_;
  const bool flush_;
  const Path staging_;
  const Path folder_;
  const OutputSet made_;
  const OutputSet replaced_;
  v1::JobResult unlisted_result_;
  RecordedFiles arriving_;
  bool still_staged_ = false;
  // One of the listed files that is not in the staging folder, if there is any.
  std::string absent_;
};

}  // namespace

absl::Status Publish(FileSystem& files, const v1::ProjectPlan& project, const v1::Claim& claim,
                     Attempt attempt, const v1::JobResult& result) {
  return Publication(files, project, claim, attempt, result).Run();
}

}  // namespace swellgrid
