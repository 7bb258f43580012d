#include "core/cohort/cohort.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/base/json.h"
#include "core/base/unicode.h"
#include "core/base/version.h"
#include "core/cohort/methods.h"
#include "core/cohort/report.h"
#include "core/formats/table/workbook.h"
#include "core/outputs/documents.h"
#include "core/outputs/event/report_part.h"
#include "core/outputs/layout.h"
#include "core/results/figure_table.h"

namespace swellgrid {
namespace {

// The sheet's columns stand after the first three.
constexpr std::array kNameColumns = {"project", "event_label", "event_id"};
constexpr std::array kStateColumns = {"state", "start_frame", "end_frame"};
constexpr std::array kLastColumns = {"quality_flags", "notices", "cause", "folder", "swellgrid_version"};

// A large cohort's sliders get fewer frames, down to the least, so that the report can still be mailed and
// opens quickly.
constexpr size_t kDetailBytes = 9'000'000;
constexpr size_t kLeastSliderFrames = 3;

// A row of the table.
struct Entry {
  const CohortProject* project = nullptr;
  // Null for a project that failed as a whole.
  const CohortEvent* event = nullptr;
  std::span<const std::string> metadata;
  EventState state = EventState::kFailed;
  std::string cause;
  // Of a current event, less its detail.
  Json part;
  std::string detail;
};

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

absl::Status ReadPart(Entry& entry, size_t most_bytes) {
  SG_ASSIGN_OR_RETURN(const std::string text, entry.event->read_part());
  constexpr int kDeepest = 8;
  try {
    Json part = Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth <= kDeepest; });
    if (part.at("version") == kReportPartVersion && part.at("figures").is_object() &&
        part.at("flags").is_object()) {
      if (text.size() > most_bytes) ThinFrames(part.at("detail").at("frames"), text.size() - most_bytes);
      entry.detail = ScriptJson(part.at("detail"));
      part.erase("detail");
      entry.part = std::move(part);
      return absl::OkStatus();
    }
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): reported below.
  }
  return BadInput("{}/{} is damaged; delete it and run again", entry.event->folder, kReportPartName);
}

std::vector<Entry> EntriesOf(std::span<const CohortProject> projects, const JoinedMetadata& metadata) {
  std::vector<Entry> entries;
  for (size_t p = 0; p < projects.size(); ++p) {
    const CohortProject& project = projects[p];
    const JoinedMetadata::Project* joined = metadata.columns.empty() ? nullptr : &metadata.projects.at(p);
    if (project.events.empty() && !project.error.empty()) {
      entries.push_back({.project = &project, .cause = project.error});
      if (joined != nullptr) entries.back().metadata = joined->values;
    }
    for (size_t e = 0; e < project.events.size(); ++e) {
      const CohortEvent& event = project.events[e];
      const bool blame_project = event.state != EventState::kCurrent && event.cause.empty();
      entries.push_back({&project, &event, {}, event.state, blame_project ? project.error : event.cause});
      if (joined != nullptr) entries.back().metadata = joined->event_values.at(e);
    }
  }
  tbb::parallel_for(size_t{0}, entries.size(), [&](size_t i) {
    Entry& entry = entries[i];
    if (entry.state != EventState::kCurrent) return;
    const absl::Status read = ReadPart(entry, kDetailBytes / entries.size());
    if (read.ok()) return;
    entry.state = EventState::kFailed;
    entry.cause = Message(read);
  });
  return entries;
}

// One of the sheet's that shares its name with another gets a number.
std::vector<std::string> ColumnsOf(const JoinedMetadata& metadata) {
  std::vector<std::string> columns(kNameColumns.begin(), kNameColumns.end());
  columns.insert(columns.end(), kStateColumns.begin(), kStateColumns.end());
  for (const Figure& figure : FigureTable()) {
    if (figure.rank >= Figure::Rank::kColumn) columns.emplace_back(figure.key);
  }
  columns.insert(columns.end(), kLastColumns.begin(), kLastColumns.end());
  std::set<std::string> taken(columns.begin(), columns.end());
  for (size_t i = 0; i < metadata.columns.size(); ++i) {
    std::string name = metadata.columns[i];
    for (int number = 2; !taken.insert(CaseFolded(name)).second; ++number)
      name = fmt::format("{}_{}", metadata.columns[i], number);
    columns.insert(columns.begin() + kNameColumns.size() + i, name);
  }
  return columns;
}

// A number if that changes nothing of how it was typed, so `007` and `1.10` stay text. So does a whole number
// with more digits than Excel keeps, such as a chip's id. `-2.50` is no id, and as text it would gain a `'`.
Cell CellOfTyped(const std::string& typed) {
  const bool plus = typed.starts_with('+') && !typed.starts_with("+-");
  const char* end = typed.data() + typed.size();
  double value = 0;
  const std::from_chars_result read = std::from_chars(typed.data() + (plus ? 1 : 0), end, value);
  if (read.ec != std::errc() || read.ptr != end || !IsNumber(value) || std::abs(value) >= 1e15) return typed;
  std::string shown;
  AppendNumber(value, shown);
  const bool signed_fraction = (plus || typed.starts_with('-')) && typed.find('.') != std::string::npos;
  return shown == typed || signed_fraction ? Cell(value) : Cell(typed);
}

std::vector<std::string> NoticesOf(const Entry& entry) {
  std::vector<std::string> notices = entry.project->notices;
  if (entry.state == EventState::kCurrent)
    notices.insert(notices.end(), entry.event->notices.begin(), entry.event->notices.end());
  return notices;
}

Table::Row RowOf(const Entry& entry) {
  const CohortEvent* event = entry.event;
  Table::Row row = {entry.project->name, event != nullptr ? event->label : "",
                    event != nullptr ? event->id : ""};
  for (const std::string& typed : entry.metadata) row.push_back(CellOfTyped(typed));
  row.emplace_back(std::string(WordOf(entry.state)));
  row.push_back(event != nullptr ? Cell(event->frames.first.value()) : Cell());
  row.push_back(event != nullptr ? Cell(event->frames.last.value()) : Cell());
  const bool current = entry.state == EventState::kCurrent;
  for (const Figure& figure : FigureTable()) {
    if (figure.rank < Figure::Rank::kColumn) continue;
    row.push_back(current ? CellOfJson(entry.part["figures"].value(std::string(figure.key), Json()))
                          : Cell());
  }
  std::vector<std::string> flags;
  if (current) {
    for (const auto& [name, detail] : entry.part["flags"].items()) flags.push_back(name);
  }
  row.insert(row.end(), {fmt::format("{}", fmt::join(flags, "; ")),
                         fmt::format("{}", fmt::join(NoticesOf(entry), " | ")), entry.cause,
                         current ? event->folder : "", current ? event->release : ""});
  return row;
}

Json ShownFigures() {
  Json figures = Json::array();
  for (const Figure& figure : FigureTable()) {
    if (figure.rank < Figure::Rank::kDetail) continue;
    figures.push_back({{"key", figure.key},
                       {"heading", figure.Heading()},
                       {"in_table", figure.rank >= Figure::Rank::kProminent},
                       {"headline", figure.rank == Figure::Rank::kHeadline}});
  }
  return figures;
}

std::string ReportOf(std::vector<Entry>& entries, const Table& table, const JoinedMetadata& metadata) {
  Json rows = Json::array();
  std::vector<const Json*> parts;
  std::set<std::string> releases;
  std::vector<std::string> details;
  table.for_each_row([&](const Table::Row& row) {
    Entry& entry = entries[rows.size()];
    Json cells = Json::array();
    for (const Cell& cell : row) cells.push_back(JsonOfCell(cell));
    const bool current = entry.state == EventState::kCurrent;
    rows.push_back({{"cells", std::move(cells)},
                    {"flags", current ? entry.part["flags"] : Json::object()},
                    {"notices", NoticesOf(entry)}});
    if (current) parts.push_back(&entry.part);
    if (current) releases.insert(entry.event->release);
    details.push_back(std::move(entry.detail));
  });
  const auto first_of_sheet = table.columns.begin() + kNameColumns.size();
  Json cohort = {{"version", Version()},
                 {"columns", table.columns},
                 {"sheet_columns", std::vector(first_of_sheet, first_of_sheet + metadata.columns.size())},
                 {"figures", ShownFigures()},
                 {"notices", metadata.notices},
                 {"methods", MethodsParagraph(parts, releases)}};
  cohort["rows"] = std::move(rows);
  return ReportPage(cohort, details);
}

}  // namespace

absl::StatusOr<CohortFiles> MakeCohortFiles(std::span<const CohortProject> projects,
                                            const JoinedMetadata& metadata) {
  std::vector<Entry> entries = EntriesOf(projects, metadata);
  std::vector<Table::Row> rows(entries.size());
  std::transform(entries.begin(), entries.end(), rows.begin(), RowOf);
  const std::array sheets = {Sheet{"Cohort", TableOf(ColumnsOf(metadata), std::move(rows))}};
  CohortFiles files;
  absl::StatusOr<std::string> workbook;
  tbb::parallel_invoke([&] { files.report = ReportOf(entries, sheets[0].table, metadata); },
                       [&] { files.csv = CsvText(sheets[0].table); },
                       [&] { workbook = WorkbookFile(sheets); });
  SG_ASSIGN_OR_RETURN(files.workbook, std::move(workbook));
  return files;
}

}  // namespace swellgrid
