#include "core/cohort/cohort_rows.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/cohort/report.h"
#include "core/cohort/sheet/row_matching.h"
#include "core/cohort/sheet/typed_values.h"
#include "core/cohort/statistics/study_tables.h"
#include "core/outputs/documents.h"
#include "core/outputs/event/report_part.h"
#include "core/outputs/layout.h"

namespace swellgrid {
namespace {

constexpr std::array<const char*, kColumnsBeforeSheet> kNameColumns = {"project", "event_label", "event_id"};

// A large cohort's sliders get fewer frames, down to the least, so that the report can still be mailed and
// opens quickly.
constexpr size_t kDetailBytes = 9'000'000;
constexpr size_t kLeastSliderFrames = 3;

// Drops frames until they take about `excess_bytes` less.
void ThinFrames(Json& frames, size_t excess_bytes) {
  size_t bytes = 0;
  for (const Json& frame : frames) bytes += frame.at("jpeg").get_ref<const std::string&>().size();
  const size_t left_bytes = bytes - std::min(bytes, excess_bytes);
  const size_t count = std::max(frames.size() * left_bytes / std::max<size_t>(bytes, 1), kLeastSliderFrames);
  if (count >= frames.size()) return;
  Json kept = Json::array();
  for (size_t i = 0; i < count; ++i) kept.push_back(std::move(frames[i * (frames.size() - 1) / (count - 1)]));
  frames = std::move(kept);
}

Json FigureIn(const Json& part, const Figure& figure) {
  return part["figures"].value(std::string(figure.key), Json());
}

absl::Status ReadPart(CohortRow& row, size_t most_bytes) {
  SG_ASSIGN_OR_RETURN(const std::string text, row.event->read_part());
  constexpr int kDeepest = 8;
  try {
    Json part = Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth <= kDeepest; });
    if (part.at("version") == kReportPartVersion && part.at("figures").is_object() &&
        part.at("flags").is_object()) {
      if (text.size() > most_bytes) ThinFrames(part.at("detail").at("frames"), text.size() - most_bytes);
      row.detail = ScriptJson(part.at("detail"));
      part.erase("detail");
      for (const Figure& figure : FigureTable()) {
        const Json value = FigureIn(part, figure);
        row.facts.figures.push_back(value.is_number() ? value.get<double>() : kEmpty);
      }
      row.part = std::move(part);
      return absl::OkStatus();
    }
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): reported below.
  }
  return BadInput("{}/{} is damaged; delete it and run again", row.event->folder, kReportPartName);
}

// Projects that came in different runs may have the same name. They get as many of their folders as it takes.
std::vector<std::string> DistinctNames(std::span<const CohortProject> projects) {
  std::map<std::string, std::vector<size_t>> by_name;
  std::vector<std::string> names;
  for (const CohortProject& project : projects) {
    if (project.state != EventState::kGone) by_name[project.name].push_back(names.size());
    names.push_back(project.name);
  }
  for (const auto& [name, sharing] : by_name) {
    if (sharing.size() == 1) continue;
    std::vector<std::string> paths;
    for (const size_t i : sharing) paths.push_back(projects[i].path);
    const std::vector<std::string> ends = DistinctEnds(paths, 2);
    for (size_t i = 0; i < sharing.size(); ++i) names[sharing[i]] = ends[i];
  }
  return names;
}

CohortRow RowOfProject(const CohortProject& project) {
  CohortRow row{.project = &project, .cause = project.error};
  if (!project.error.empty() || project.state != EventState::kCurrent) {
    row.state = WordOf(project.error.empty() ? project.state : EventState::kFailed);
    return row;
  }
  row.facts.kind = StudyRow::Kind::kNoWave;
  row.state = project.wave_search.empty() ? "no events" : "no wave";
  return row;
}

CohortRow RowOfEvent(const CohortProject& project, const CohortEvent& event) {
  const bool current = event.state == EventState::kCurrent;
  CohortRow row{.project = &project,
                .event = &event,
                .state = WordOf(event.state),
                .cause = !current && event.cause.empty() ? project.error : event.cause};
  if (event.state != EventState::kGone)
    row.facts.kind = current ? StudyRow::Kind::kMeasuredWave : StudyRow::Kind::kUnmeasuredWave;
  return row;
}

// The project, the event, and what the sheet says of them.
Table::Row LeadingCells(const CohortRow& row) {
  const CohortEvent* event = row.event;
  Table::Row cells = {row.facts.project, event != nullptr ? event->label : "",
                      event != nullptr ? event->id : ""};
  for (const std::string& typed : row.facts.cells) cells.push_back(CellOfTyped(typed));
  return cells;
}

Table::Row CellsOf(const CohortRow& row) {
  const CohortEvent* event = row.event;
  Table::Row cells = LeadingCells(row);
  cells.emplace_back(std::string(row.state));
  cells.push_back(event != nullptr ? Cell(event->frames.first.value()) : Cell());
  cells.push_back(event != nullptr ? Cell(event->frames.last.value()) : Cell());
  for (const Figure& figure : FigureTable()) {
    if (figure.rank >= Figure::Rank::kColumn)
      cells.push_back(row.measured() ? CellOfJson(FigureIn(row.part, figure)) : Cell());
  }
  std::vector<std::string> flags;
  if (row.measured()) {
    for (const auto& [name, detail] : row.part["flags"].items()) flags.push_back(name);
  }
  cells.insert(cells.end(),
               {fmt::format("{}", fmt::join(flags, "; ")), fmt::format("{}", fmt::join(row.Notices(), " | ")),
                row.cause, row.measured() ? event->folder : "", row.measured() ? event->release : ""});
  return cells;
}

}  // namespace

std::vector<std::string> CohortRow::Notices() const {
  std::vector<std::string> notices = project->notices;
  if (measured()) notices.insert(notices.end(), event->notices.begin(), event->notices.end());
  return notices;
}

std::vector<CohortRow> CohortRows(std::span<const CohortProject> projects, const JoinedMetadata& metadata) {
  const std::vector<std::string> names = DistinctNames(projects);
  std::vector<CohortRow> rows;
  for (size_t p = 0; p < projects.size(); ++p) {
    const CohortProject& project = projects[p];
    for (size_t e = 0; e < std::max<size_t>(project.events.size(), 1); ++e) {
      StudyRow& facts = rows.emplace_back(project.events.empty() ? RowOfProject(project)
                                                                 : RowOfEvent(project, project.events[e]))
                            .facts;
      facts.project = names[p];
      if (metadata.columns.empty()) continue;
      facts.cells = project.events.empty() ? metadata.projects.at(p).values
                                           : metadata.projects.at(p).event_values.at(e);
    }
  }
  tbb::parallel_for(size_t{0}, rows.size(), [&](size_t i) {
    CohortRow& row = rows[i];
    const absl::Status read = row.measured() ? ReadPart(row, kDetailBytes / rows.size()) : absl::OkStatus();
    if (read.ok()) return;
    row.facts.kind = StudyRow::Kind::kUnmeasuredWave;
    row.state = WordOf(EventState::kFailed);
    row.cause = Message(read);
  });
  return rows;
}

Table CohortTable(std::span<const CohortRow> rows, std::span<const std::string> sheet_columns) {
  std::vector<std::string> columns(kNameColumns.begin(), kNameColumns.end());
  columns.insert(columns.end(), {"state", "start_frame", "end_frame"});
  for (const Figure& figure : FigureTable()) {
    if (figure.rank >= Figure::Rank::kColumn) columns.emplace_back(figure.key);
  }
  columns.insert(columns.end(), {"quality_flags", "notices", "cause", "folder", "swellgrid_version"});
  std::vector<Table::Row> cells(rows.size());
  std::transform(rows.begin(), rows.end(), cells.begin(), CellsOf);
  return TableOf(WithSheetColumns(std::move(columns), kColumnsBeforeSheet, sheet_columns), std::move(cells));
}

std::optional<Table> CohortRegionTable(std::span<const CohortRow> rows,
                                       std::span<const std::string> sheet_columns) {
  std::vector<std::string> keys;
  std::vector<Table::Row> cells;
  for (const CohortRow& row : rows) {
    if (!row.measured() || !row.part.contains("regions")) continue;
    for (const Json& region : row.part["regions"]) {
      if (!region.is_object()) continue;
      if (keys.empty()) {
        for (const auto& [key, value] : region.items()) keys.push_back(key);
      }
      Table::Row& of_region = cells.emplace_back(LeadingCells(row));
      for (const std::string& key : keys) of_region.push_back(CellOfJson(region.value(key, Json())));
    }
  }
  if (cells.empty()) return std::nullopt;
  keys.insert(keys.begin(), kNameColumns.begin(), kNameColumns.end());
  return TableOf(WithSheetColumns(std::move(keys), kColumnsBeforeSheet, sheet_columns), std::move(cells));
}

}  // namespace swellgrid
