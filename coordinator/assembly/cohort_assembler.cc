#include <algorithm>
#include <map>
#include <new>
#include <thread>

#include "coordinator/assembly/assembler.h"
#include "coordinator/assembly/cohort_files.h"
#include "core/ledger/claim.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"

namespace swellgrid {
namespace {

// Runs on different projects may share an output, as the tasks of a Slurm array do, and each needs its top
// briefly.
absl::Status ClaimInTurn(FileSystem& files, const v1::ProjectPlan& top, const v1::Claim& claim) {
  constexpr std::chrono::milliseconds kPause{100};
  absl::Status claimed = ClaimExport(files, top, claim);
  for (auto waited = kPause; !claimed.ok() && waited < kClaimExpiry + kClaimRenewal; waited += kPause) {
    const bool busy = !CheckUnclaimed(files, top.export_path()).ok();
    if (busy) std::this_thread::sleep_for(kPause);
    claimed = ClaimExport(files, top, claim);
    if (!busy && CheckUnclaimed(files, top.export_path()).ok()) break;
  }
  return claimed;
}

void MarkStale(std::string_view cause, v1::CohortEntry& entry) {
  for (v1::CohortEntry::Event& event : *entry.mutable_events()) {
    if (event.state() != v1::CohortEntry::STATE_CURRENT) continue;
    event.set_state(v1::CohortEntry::STATE_STALE);
    event.set_cause(std::string(cause));
    event.clear_notices();
  }
}

// Nothing, for an export that has been removed.
std::optional<CohortMember> MemberIn(FileSystem& files, const Path& top, const Path& folder) {
  absl::StatusOr<v1::ExportRecord> record = ReadExportRecord(files, top / folder);
  CohortMember member{.folder = folder};
  if (!record.ok()) {
    member.entry.set_name(folder.string());
    member.error = Message(record.status());
    return member;
  }
  if (!record->has_cohort()) return std::nullopt;
  member.entry = std::move(*record->mutable_cohort());
  const absl::StatusOr<FileInfo> project = files.Stat(member.entry.project().path());
  if (project.ok() && !CheckUnchanged(member.entry.project(), *project).ok()) {
    MarkStale("the project was saved again after its export", member.entry);
  }
  return member;
}

// This submission's projects, and those that earlier ones left in the output, by folder.
std::vector<CohortMember> Members(FileSystem& files, const v1::Outcome& outcome, TopFiles& top) {
  std::map<std::string, const v1::ProjectOutcome*> folders;
  for (const std::string& folder : top.record().members()) folders[folder] = nullptr;
  for (const v1::ProjectOutcome& project : outcome.projects()) {
    folders[Path(project.export_path()).lexically_relative(top.folder()).string()] = &project;
  }
  top.record().clear_members();
  std::vector<CohortMember> members;
  for (const auto& [folder, project] : folders) {
    std::optional<CohortMember> member = MemberIn(files, top.folder(), folder);
    if (member) top.record().add_members(folder);
    if (project != nullptr && (!member || project->refused())) {
      member = CohortMember{.folder = folder};
      member->entry.set_name(project->name());
      member->entry.mutable_project()->set_path(project->project_path());
    }
    if (project != nullptr && !project->error().empty()) member->error = project->error();
    if (member) members.push_back(*std::move(member));
  }
  return members;
}

absl::Status PublishCohort(FileSystem& files, const v1::ProjectPlan& place, const v1::Claim& claim,
                           const Path& metadata, v1::Outcome& outcome) try {
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TopFiles> top, TopFiles::Open(files, place, claim));
  TopFiles::Part part;
  part.status = StageCohort(files, Members(files, outcome, *top), metadata, *top, part);
  outcome.mutable_notices()->Assign(part.notices.begin(), part.notices.end());
  return top->Publish({&part, 1});
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("there is not enough memory to write them");
}

}  // namespace

v1::Outcome AssembleCohort(FileSystem& files, const v1::Plan& plan, const v1::Claim& claim,
                           v1::Outcome outcome) {
  const auto admitted =
      std::find_if(plan.projects().begin(), plan.projects().end(),
                   [](const v1::ProjectPlan& project) { return project.refusal().empty(); });
  const bool all_refused = std::all_of(outcome.projects().begin(), outcome.projects().end(),
                                       [](const v1::ProjectOutcome& project) { return project.refused(); });
  if (admitted == plan.projects().end() || all_refused || admitted->owns_output()) return outcome;
  // Once there, it is kept true whatever `--only` says.
  if (!OutputSet::Of(admitted->outputs()).Has(v1::OUTPUT_REPORT) &&
      !files.LinkStat(ExportRecordPath(plan.output())).ok()) {
    return outcome;
  }
  v1::ProjectPlan top;
  top.set_export_path(plan.output());
  absl::Status status = ClaimInTurn(files, top, claim);
  if (status.ok()) {
    status = PublishCohort(files, top, claim, admitted->request().metadata(), outcome);
    status.Update(ReleaseClaim(files, top, claim));
  }
  outcome.set_error(status.ok() ? "" : Message(Within("the cohort table and report", status)));
  return outcome;
}

}  // namespace swellgrid
