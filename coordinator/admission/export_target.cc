#include "coordinator/admission/export_target.h"

#include <algorithm>
#include <set>

#include "core/ledger/claim.h"
#include "core/ledger/pins.h"
#include "core/ledger/record.h"
#include "core/outputs/top/manifests.h"

namespace swellgrid {
namespace {

// A project has no id of its own, and its owner edits, moves and copies it.
bool SameProject(FileSystem& files, const v1::ProjectIdentity& recorded, const v1::ProjectIdentity& now) {
  if (recorded.stack_shape() != now.stack_shape()) return false;
  if (recorded.path() == now.path() || recorded.path_from_export() == now.path_from_export()) return true;
  const absl::StatusOr<FileInfo> old = files.Stat(recorded.path());
  const absl::StatusOr<FileInfo> found = files.Stat(now.path());
  if (old.ok() && found.ok() && *old == *found) return true;
  if (recorded.stack_origin() != now.stack_origin()) return false;
  return recorded.events() == now.events() || absl::IsNotFound(old.status());
}

}  // namespace

std::vector<std::string> FoldersWithoutEvent(FileSystem& files, const v1::ProjectPlan& plan) {
  std::set<std::string_view> in_use;
  for (const v1::EventPlan& event : plan.events()) in_use.insert(event.outcome().folder());
  std::vector<std::string> names = files.List(plan.export_path()).value_or(std::vector<std::string>());
  std::erase_if(names, [&](const std::string& name) {
    return in_use.contains(name) || !files.LinkStat(Path(plan.export_path()) / name / kEventRecordName).ok();
  });
  std::sort(names.begin(), names.end());
  return names;
}

void NoteFoldersWithoutEvent(FileSystem& files, v1::ProjectPlan& plan) {
  for (const std::string& name : FoldersWithoutEvent(files, plan)) {
    plan.add_notices(
        fmt::format("the folder \"{}\" belongs to no event now, as after an event is renamed or deleted; it "
                    "is left as it was",
                    name));
  }
}

v1::ProjectIdentity IdentityByPath(const v1::ProjectPlan& plan) {
  v1::ProjectIdentity identity;
  identity.set_path(plan.project().path());
  identity.set_path_from_export(Path(plan.project().path()).lexically_relative(plan.export_path()).string());
  return identity;
}

v1::ProjectIdentity IdentityOf(const Project& project, const v1::ProjectPlan& plan) {
  const StackInfo& stack = project.stack();
  v1::ProjectIdentity identity = IdentityByPath(plan);
  identity.set_stack_shape(Pin(stack.frame_count, stack.size.height, stack.size.width).value());
  identity.set_stack_origin(
      Pin(stack.source_fingerprint.empty() ? stack.input_dir : stack.source_fingerprint).value());
  Pin events;
  for (const v1::EventPlan& event : plan.events())
    events.Add(event.outcome().id(), event.outcome().label(), event.digest());
  identity.set_events(events.value());
  return identity;
}

absl::Status AdmitTarget(FileSystem& files, v1::ProjectPlan& plan) {
  const Path folder = plan.export_path();
  const absl::StatusOr<std::vector<std::string>> names = files.List(folder);
  if (absl::IsNotFound(names.status())) return absl::OkStatus();
  SG_RETURN_IF_ERROR(Within("cannot use the output folder", names.status()));
  const auto holds = [&](std::string_view name) {
    return std::count(names->begin(), names->end(), name) != 0;
  };
  if (!holds(kHiddenFolder) && holds(kManifestJsonName)) {
    return BadInput("{} holds an export that swellgrid has no record of; choose another folder with -o",
                    folder.string());
  }
  SG_ASSIGN_OR_RETURN(const v1::ExportRecord record, ReadExportRecord(files, folder));
  if (!record.members().empty())
    return BadInput(
        "{} holds the exports of several projects; choose another folder with -o, such as one inside it",
        folder.string());
  if (record.has_project() && !SameProject(files, record.project(), plan.identity())) {
    return BadInput("{} holds the export of another project, {}; choose another folder with -o",
                    folder.string(), record.project().path());
  }
  SG_RETURN_IF_ERROR(CheckUnclaimed(files, folder));
  plan.set_recorded_path(record.project().path());
  if (plan.stage() == v1::STAGE_EXPORT) NoteFoldersWithoutEvent(files, plan);
  return absl::OkStatus();
}

std::optional<std::string> CohortLeftBehind(FileSystem& files, const Path& export_path) {
  for (Path top = export_path.parent_path(); top.has_relative_path(); top = top.parent_path()) {
    const v1::ExportRecord record = ReadExportRecord(files, top).value_or(v1::ExportRecord());
    const std::string member = export_path.lexically_relative(top).string();
    if (std::count(record.members().begin(), record.members().end(), member) == 0) continue;
    return fmt::format(
        "the cohort table and report in {} keep this project's earlier numbers until a run of several "
        "projects writes there again",
        top.string());
  }
  return std::nullopt;
}

bool InputPlaces::Note(const Path& place, const Path& input) {
  const absl::StatusOr<FileInfo> info = files_.Stat(place);
  return info.ok() && inputs_.try_emplace({info->device, info->inode}, input).second;
}

void InputPlaces::Add(const Path& input) {
  if (input.empty()) return;
  // Where a link is on the way, the folders that really hold a place are not those in its path: `..` finds
  // them.
  for (Path named = input; named.has_relative_path(); named = named.parent_path()) {
    if (named.filename() == "..") break;
    for (Path place = named; Note(place, input);) place /= "..";
  }
}

absl::Status InputPlaces::CheckApart(const Path& target) const {
  const absl::StatusOr<FileInfo> info = files_.Stat(target);
  const auto input = info.ok() ? inputs_.find({info->device, info->inode}) : inputs_.end();
  if (input == inputs_.end()) return absl::OkStatus();
  return BadInput("the output {} is or holds an input, {}; choose another folder with -o", target.string(),
                  input->second.string());
}

}  // namespace swellgrid
