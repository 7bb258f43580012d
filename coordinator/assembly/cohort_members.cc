#include "coordinator/assembly/cohort_members.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "core/base/pinned_file.h"
#include "core/ledger/record.h"

namespace swellgrid {
namespace {

// An export below the top.
struct Candidate {
  CohortMember member;
  // Null unless it is of this submission.
  const v1::ProjectOutcome* outcome = nullptr;
  // Whether its record has the project's events.
  bool recorded = false;
  int64_t recorded_at_ns = 0;
  // Its project's file.
  absl::StatusOr<FileInfo> project = absl::UnknownError("its record cannot be read");
};

void MarkStale(std::string_view cause, v1::CohortEntry::Event& event) {
  if (event.state() != v1::CohortEntry::STATE_CURRENT) return;
  event.set_state(v1::CohortEntry::STATE_STALE);
  event.set_cause(std::string(cause));
  event.clear_notices();
}

Candidate CandidateIn(FileSystem& files, const Path& top, const Path& folder,
                      const v1::ProjectOutcome* outcome) {
  Candidate found{.member = {.folder = folder}, .outcome = outcome};
  v1::CohortEntry& entry = found.member.entry;
  absl::StatusOr<v1::ExportRecord> record = ReadExportRecord(files, top / folder);
  found.recorded = !record.ok() || record->has_cohort();
  if (!record.ok()) {
    entry.set_name(folder.string());
    found.member.error = Message(record.status());
    return found;
  }
  entry = std::move(*record->mutable_cohort());
  found.recorded_at_ns = files.Stat(ExportRecordPath(top / folder)).value_or(FileInfo{}).modified_ns;
  found.project = files.Stat(entry.project().path());
  if (absl::IsNotFound(found.project.status()) && !record->project().path_from_export().empty()) {
    // The projects and the output may have moved together.
    found.project = files.Stat((top / folder / record->project().path_from_export()).lexically_normal());
  }
  const bool is_file = found.project.ok() && found.project->kind == FileInfo::Kind::kFile;
  const bool saved_again = is_file && !CheckUnchanged(entry.project(), *found.project).ok();
  found.member.saved_again = saved_again;
  const int edition = EditionOf(v1::OUTPUT_REPORT, v1::LAYOUT_REFERENCE);
  for (v1::CohortEntry::Event& event : *entry.mutable_events()) {
    if (saved_again) MarkStale("the project was saved again after its export", event);
    if (RecordedEdition(event.release(), event.edition()) < edition)
      MarkStale("this release corrects or adds to what an earlier one wrote; run the project again", event);
  }
  return found;
}

void MarkGone(const std::string& cause, CohortMember& member, std::vector<std::string>& notices) {
  member.gone = true;
  member.entry.clear_notices();
  for (v1::CohortEntry::Event& event : *member.entry.mutable_events()) {
    event.set_state(v1::CohortEntry::STATE_GONE);
    event.set_cause(cause);
    event.clear_notices();
  }
  notices.push_back(
      fmt::format("{}: {}. Its rows in the cohort table are `gone` and have no figures; delete the "
                  "folder \"{}\" of the output to drop them",
                  member.entry.name(), cause, member.folder.string()));
}

// A project that has been exported under two names counts once: under this submission's, or else the later
// one.
void MarkThoseGone(std::vector<Candidate>& candidates, std::vector<std::string>& notices) {
  const auto rank = [](const Candidate& one) {
    return std::pair(one.outcome != nullptr, one.recorded_at_ns);
  };
  std::map<std::pair<uint64_t, uint64_t>, const Candidate*> counted;
  for (const Candidate& one : candidates) {
    if (!one.project.ok()) continue;
    const Candidate*& best = counted[{one.project->device, one.project->inode}];
    if (best == nullptr || rank(one) > rank(*best)) best = &one;
  }
  for (Candidate& one : candidates) {
    if (one.outcome != nullptr || !one.recorded) continue;
    if (absl::IsNotFound(one.project.status())) {
      MarkGone(fmt::format("the project is no longer at {}", one.member.entry.project().path()), one.member,
               notices);
    } else if (one.project.ok()) {
      const Candidate* best = counted.at({one.project->device, one.project->inode});
      if (best == &one) continue;
      MarkGone(fmt::format("the project is now exported to \"{}\"", best->member.folder.string()), one.member,
               notices);
    }
  }
}

bool LostResults(FileSystem& files, const v1::ProjectOutcome& project) {
  return std::ranges::any_of(project.events(), [&](const v1::EventOutcome& event) {
    const bool made =
        event.state() == v1::EventOutcome::STATE_DONE || event.state() == v1::EventOutcome::STATE_UP_TO_DATE;
    return made &&
           absl::IsNotFound(
               files.LinkStat(Path(project.export_path()) / event.folder() / kEventRecordName).status());
  });
}

}  // namespace

CohortMembers FindMembers(FileSystem& files, const v1::Outcome& outcome, TopFiles& top) {
  std::map<std::string, const v1::ProjectOutcome*> folders;
  for (const std::string& folder : top.record().members()) folders[folder] = nullptr;
  for (const v1::ProjectOutcome& project : outcome.projects())
    folders[Path(project.export_path()).lexically_relative(top.folder()).string()] = &project;
  std::vector<Candidate> candidates;
  candidates.reserve(folders.size());
  for (const auto& [folder, project] : folders)
    candidates.push_back(CandidateIn(files, top.folder(), folder, project));

  CohortMembers cohort;
  MarkThoseGone(candidates, cohort.notices);
  top.record().clear_members();
  for (auto& [member, project, recorded, recorded_at_ns, file] : candidates) {
    if (recorded) top.record().add_members(member.folder.string());
    if (project != nullptr && (!recorded || project->refused())) {
      member = {.folder = member.folder, .assembled = false};
      member.entry.set_name(project->name());
      member.entry.mutable_project()->set_path(project->project_path());
    }
    if (project != nullptr && LostResults(files, *project)) {
      member.error = fmt::format("results of {} were deleted during the run; give the same command again",
                                 project->name());
      cohort.lost.Update(absl::DataLossError(member.error));
    }
    if (project != nullptr && !project->error().empty()) member.error = project->error();
    if (recorded || project != nullptr) cohort.members.push_back(std::move(member));
  }
  return cohort;
}

}  // namespace swellgrid
