#include "coordinator/assembly/cohort_files.h"

#include <algorithm>

#include "coordinator/assembly/sheet_file.h"
#include "core/cohort/cohort.h"
#include "core/cohort/comparison_figure.h"
#include "core/cohort/wave_search.h"
#include "core/ledger/pins.h"

namespace swellgrid {
namespace {

absl::StatusOr<std::string> ReadPart(FileSystem& files, const Path& path, uint64_t checksum) {
  SG_ASSIGN_OR_RETURN(std::string contents, files.ReadFile(path));
  if (Checksum().Add(AsBytes(contents)).value() == checksum) return contents;
  return BadInput("its results have changed since the project's export was last finished; run it again");
}

EventState StateOfProject(const CohortMember& member) {
  if (member.gone) return EventState::kGone;
  if (!member.assembled) return EventState::kNotRun;
  return member.saved_again ? EventState::kStale : EventState::kCurrent;
}

CohortProject ProjectOf(FileSystem& files, const Path& top, const CohortMember& member) {
  const v1::CohortEntry& entry = member.entry;
  CohortProject project{.name = entry.name(),
                        .path = entry.project().path(),
                        .error = member.error,
                        .notices = {entry.notices().begin(), entry.notices().end()},
                        .state = StateOfProject(member),
                        .wave_search = entry.wave_search()};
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

constexpr std::string_view kComparisonFiguresFolder = "comparison_figures/";

// Those that the record has.
std::vector<std::string> ComparisonFigureNames(const v1::ExportRecord& record) {
  std::vector<std::string> names;
  for (const v1::RecordedFile& file : record.files()) {
    if (file.written().path().starts_with(kComparisonFiguresFolder)) names.push_back(file.written().path());
  }
  return names;
}

absl::Status StageComparisonFigures(const Study& study, StagedFolder& staging) {
  for (size_t i = 0; !study.groups.empty() && i < study.figures.size(); ++i) {
    const std::string stem = fmt::format("{}{}", kComparisonFiguresFolder, study.figures[i]->key);
    SG_ASSIGN_OR_RETURN(const FigureFiles figure, Within(stem, ComparisonFigure(study, i)));
    SG_RETURN_IF_ERROR(staging.Write(v1::OUTPUT_REPORT, stem + ".svg", figure.svg));
    SG_RETURN_IF_ERROR(staging.Write(v1::OUTPUT_REPORT, stem + ".pdf", figure.pdf));
  }
  return absl::OkStatus();
}

}  // namespace

static_assert(static_cast<int>(EventState::kCurrent) == v1::CohortEntry::STATE_CURRENT &&
              static_cast<int>(EventState::kStale) == v1::CohortEntry::STATE_STALE &&
              static_cast<int>(EventState::kFailed) == v1::CohortEntry::STATE_FAILED &&
              static_cast<int>(EventState::kNotRun) == v1::CohortEntry::STATE_NOT_RUN &&
              static_cast<int>(EventState::kGone) == v1::CohortEntry::STATE_GONE);

v1::CohortEntry CohortEntryOf(const v1::ProjectPlan& plan, const Project& project,
                              std::span<const ExportedEvent> events) {
  v1::CohortEntry entry;
  entry.set_name(plan.name());
  *entry.mutable_project() = plan.project();
  *entry.mutable_notices() = plan.notices();
  const absl::StatusOr<std::string> search = SummarizeWaveSearch(project.archive());
  entry.set_wave_search(search.value_or(""));
  if (!search.ok()) entry.add_notices("the report lacks its timeline: " + Message(search.status()));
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
                         bool with_figures, TopFiles& top, TopFiles::Part& part) {
  part.output = v1::OUTPUT_REPORT;
  v1::ExportRecord& record = top.record();
  if (!metadata.empty()) {
    SG_ASSIGN_OR_RETURN(const SheetFile sheet, ReadSheetFile(files, metadata));
    record.set_sheet(sheet.contents);
    record.set_sheet_path(metadata.string());
  }
  Pin pin(record.sheet());
  std::vector<ProjectNames> names;
  for (const CohortMember& member : members) {
    pin.Add(member.folder.string(), member.entry.SerializeAsString(), member.error,
            static_cast<int>(StateOfProject(member)));
    names.push_back({.path = member.gone ? "" : member.entry.project().path()});
    for (const auto& event : member.entry.events())
      names.back().events.push_back({event.id(), event.label()});
  }
  const std::vector<std::string> figure_names = ComparisonFigureNames(record);
  with_figures = (with_figures || !figure_names.empty()) && !record.sheet_path().empty();
  part.pin = pin.Add(with_figures).value();
  JoinedMetadata joined;
  if (!record.sheet_path().empty()) {
    absl::StatusOr<JoinedMetadata> read = JoinSheetFile({record.sheet_path(), record.sheet()}, names);
    // The projects may have changed since a sheet was kept. That costs its columns, and not the table.
    if (!metadata.empty()) SG_RETURN_IF_ERROR(read.status());
    const bool matches = read.ok();
    if (matches)
      joined = *std::move(read);
    else
      joined.notices = {
          "the cohort lacks the columns of the sheet that was last given, so nothing is excluded and no "
          "groups are compared: " +
          Message(read.status())};
    part.notices = joined.notices;
    if (metadata.empty() && matches)
      part.notices.push_back(
          fmt::format("the cohort keeps the columns that {} had when it was last given with --metadata",
                      record.sheet_path()));
  }

  for (const std::string_view name : CohortFileNames(!joined.columns.empty()))
    SG_RETURN_IF_ERROR(top.CheckUpToDate({name}, part));
  const auto is_region_table = [](const v1::RecordedFile& file) {
    return file.written().path() == kCohortRegionsName;
  };
  if (std::any_of(record.files().begin(), record.files().end(), is_region_table))
    SG_RETURN_IF_ERROR(top.CheckUpToDate({kCohortRegionsName}, part));
  for (const std::string& name : figure_names) SG_RETURN_IF_ERROR(top.CheckUpToDate({name}, part));
  if (!part.remade) return absl::OkStatus();
  std::vector<CohortProject> projects;
  for (const CohortMember& member : members) projects.push_back(ProjectOf(files, top.folder(), member));
  SG_ASSIGN_OR_RETURN(const CohortFiles made, MakeCohortFiles(projects, joined));
  part.notices.insert(part.notices.end(), made.study.notices.begin(), made.study.notices.end());
  for (const auto& [name, contents] : made.contents)
    SG_RETURN_IF_ERROR(top.staging().Write(part.output, std::string(name), contents));
  return with_figures ? StageComparisonFigures(made.study, top.staging()) : absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> CheckMetadata(const MetadataSheet& sheet, const v1::Plan& plan) {
  std::vector<ProjectNames> names;
  for (const v1::ProjectPlan& project : plan.projects()) {
    names.push_back({.path = project.project().path(), .events_known = project.stage() == v1::STAGE_EXPORT});
    for (const v1::EventPlan& event : project.events())
      names.back().events.push_back({event.outcome().id(), event.outcome().label()});
  }
  SG_ASSIGN_OR_RETURN(JoinedMetadata joined, Join(sheet, names));
  return std::move(joined.notices);
}

}  // namespace swellgrid
