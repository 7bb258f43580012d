#include "coordinator/assembly/cohort_files.h"

#include "core/cohort/cohort.h"
#include "core/ledger/pins.h"

namespace swellgrid {
namespace {

constexpr uint64_t kLargestSheetBytes = 16 << 20;

absl::StatusOr<std::string> ReadSheet(FileSystem& files, const Path& path) {
  SG_ASSIGN_OR_RETURN(const InputFile file, Within("--metadata", files.Open(path)));
  if (file.info().size > kLargestSheetBytes)
    return BadInput("--metadata: {} is larger than 16 MiB", path.string());
  return file.ReadAll();
}

absl::StatusOr<JoinedMetadata> Joined(const Path& path, std::string_view contents,
                                      std::span<const ProjectNames> names) {
  SG_ASSIGN_OR_RETURN(const MetadataSheet sheet, Within(path.string(), ReadMetadataSheet(contents)));
  return Within(path.string(), Join(sheet, names));
}

absl::StatusOr<std::string> ReadPart(FileSystem& files, const Path& path, uint64_t checksum) {
  SG_ASSIGN_OR_RETURN(std::string contents, files.ReadFile(path));
  if (Checksum().Add(AsBytes(contents)).value() == checksum) return contents;
  return BadInput("its results have changed since the project's export was last finished; run it again");
}

CohortProject ProjectOf(FileSystem& files, const Path& top, const CohortMember& member) {
  const v1::CohortEntry& entry = member.entry;
  CohortProject project{.name = entry.name(),
                        .path = entry.project().path(),
                        .error = member.error,
                        .notices = {entry.notices().begin(), entry.notices().end()}};
  for (const v1::CohortEntry::Event& event : entry.events()) {
    const Path folder = member.folder / event.folder();
    project.events.push_back(
        {.id = event.id(),
         .label = event.label(),
         .folder = folder.string(),
         .frames = {FrameIndex(event.first_frame()), FrameIndex(event.last_frame())},
         .state = static_cast<EventState>(event.state()),
         .cause = event.cause(),
         .release = event.release(),
         .notices = {event.notices().begin(), event.notices().end()},
         .read_part = [&files, path = top / folder / event.part().path(),
                       checksum = event.part().checksum()] { return ReadPart(files, path, checksum); }});
  }
  return project;
}

}  // namespace

static_assert(static_cast<int>(EventState::kCurrent) == v1::CohortEntry::STATE_CURRENT &&
              static_cast<int>(EventState::kStale) == v1::CohortEntry::STATE_STALE &&
              static_cast<int>(EventState::kFailed) == v1::CohortEntry::STATE_FAILED &&
              static_cast<int>(EventState::kNotRun) == v1::CohortEntry::STATE_NOT_RUN &&
              static_cast<int>(EventState::kGone) == v1::CohortEntry::STATE_GONE);

v1::CohortEntry CohortEntryOf(const v1::ProjectPlan& plan, std::span<const ExportedEvent> events) {
  v1::CohortEntry entry;
  entry.set_name(plan.name());
  *entry.mutable_project() = plan.project();
  *entry.mutable_notices() = plan.notices();
  for (const ExportedEvent& exported : events) {
    v1::CohortEntry::Event& event = *entry.add_events();
    event.set_id(exported.event->id);
    event.set_label(exported.event->label);
    event.set_folder(exported.event->folder);
    event.set_first_frame(exported.event->frames.first.value());
    event.set_last_frame(exported.event->frames.last.value());
    for (const v1::WrittenFile& file : exported.files) {
      if (file.output() == v1::OUTPUT_REPORT) *event.mutable_part() = file;
    }
    if (event.has_part()) {
      event.set_state(v1::CohortEntry::STATE_CURRENT);
      event.set_edition(EditionOf(v1::OUTPUT_REPORT, v1::LAYOUT_REFERENCE));
      for (const v1::RecordedJob& job : exported.jobs) {
        if (OutputSet::Of(job.outputs()).Has(v1::OUTPUT_REPORT)) event.set_release(job.release());
      }
      event.mutable_notices()->Add(exported.notices.begin(), exported.notices.end());
    } else {
      const EventState state = exported.state == EventState::kCurrent ? EventState::kNotRun : exported.state;
      event.set_state(static_cast<v1::CohortEntry::State>(state));
      event.set_cause(exported.cause);
    }
  }
  return entry;
}

absl::Status StageCohort(FileSystem& files, std::span<const CohortMember> members, const Path& metadata,
                         TopFiles& top, TopFiles::Part& part) {
  part.output = v1::OUTPUT_REPORT;
  v1::ExportRecord& record = top.record();
  if (!metadata.empty()) {
    SG_ASSIGN_OR_RETURN(*record.mutable_sheet(), ReadSheet(files, metadata));
    record.set_sheet_path(metadata.string());
  }
  Pin pin(record.sheet());
  std::vector<ProjectNames> names;
  for (const CohortMember& member : members) {
    pin.Add(member.folder.string(), member.entry.SerializeAsString(), member.error);
    names.push_back({.path = member.gone ? "" : member.entry.project().path()});
    for (const auto& event : member.entry.events())
      names.back().events.push_back({event.id(), event.label()});
  }
  part.pin = pin.value();
  JoinedMetadata joined;
  if (!record.sheet_path().empty()) {
    SG_ASSIGN_OR_RETURN(joined, Joined(record.sheet_path(), record.sheet(), names));
    part.notices = joined.notices;
    if (metadata.empty())
      part.notices.push_back(
          fmt::format("the cohort keeps the columns that {} had when it was last given with --metadata",
                      record.sheet_path()));
  }

  SG_RETURN_IF_ERROR(top.CheckUpToDate({kCohortCsvName, kCohortWorkbookName, kReportName}, part));
  if (!part.remade) return absl::OkStatus();
  std::vector<CohortProject> projects;
  for (const CohortMember& member : members) projects.push_back(ProjectOf(files, top.folder(), member));
  SG_ASSIGN_OR_RETURN(const CohortFiles made, MakeCohortFiles(projects, joined));
  SG_RETURN_IF_ERROR(top.staging().Write(part.output, std::string(kCohortCsvName), made.csv));
  SG_RETURN_IF_ERROR(top.staging().Write(part.output, std::string(kCohortWorkbookName), made.workbook));
  return top.staging().Write(part.output, std::string(kReportName), made.report);
}

absl::StatusOr<std::vector<std::string>> CheckMetadata(FileSystem& files, const Path& metadata,
                                                       const v1::Plan& plan) {
  SG_ASSIGN_OR_RETURN(const std::string sheet, ReadSheet(files, metadata));
  std::vector<ProjectNames> names;
  for (const v1::ProjectPlan& project : plan.projects()) {
    names.push_back({.path = project.project().path()});
    for (const v1::EventPlan& event : project.events())
      names.back().events.push_back({event.outcome().id(), event.outcome().label()});
  }
  SG_ASSIGN_OR_RETURN(JoinedMetadata joined, Joined(metadata, sheet, names));
  return std::move(joined.notices);
}

}  // namespace swellgrid
