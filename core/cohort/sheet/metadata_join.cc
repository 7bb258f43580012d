#include "core/cohort/sheet/metadata_join.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/cohort/sheet/column_meanings.h"
#include "core/cohort/sheet/row_matching.h"
#include "core/cohort/sheet/typed_values.h"

namespace swellgrid {
namespace {

// The rows that have spoken of one project or event, by column.
class Claims {
 public:
  absl::Status Add(const MetadataSheet& sheet, const MetadataSheet::Row& row, std::string_view project) {
    rows_.resize(sheet.columns.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (row.values[i].empty()) continue;
      if (rows_[i] != nullptr && ValueKey(rows_[i]->values[i]) != ValueKey(row.values[i])) {
        return BadInput(
            R"({} and {} give {} different values of {}: "{}" and "{}"; if they are of different events, )"
            R"(name each in a column "event")",
            rows_[i]->place, row.place, project, sheet.columns[i], rows_[i]->values[i], row.values[i]);
      }
      if (rows_[i] == nullptr) rows_[i] = &row;
    }
    return absl::OkStatus();
  }

  std::vector<std::string> Over(std::vector<std::string> values) const {
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i] != nullptr) values[i] = rows_[i]->values[i];
    }
    return values;
  }

 private:
  std::vector<const MetadataSheet::Row*> rows_;
};

class ProjectClaims {
 public:
  explicit ProjectClaims(const ProjectNames& names)
      : events_known_(names.events_known), of_events_(names.events.size()) {
    for (size_t i = 0; i < names.events.size(); ++i) {
      by_label_[NameKey(names.events[i].label)].push_back(i);
      by_id_[NameKey(names.events[i].id)].push_back(i);
    }
  }

  // Whether the row matched.
  absl::StatusOr<bool> Add(const MetadataSheet& sheet, const MetadataSheet::Row& row,
                           std::string_view project) {
    if (row.event.empty()) {
      SG_RETURN_IF_ERROR(of_project_.Add(sheet, row, project));
      return matched_ = true;
    }
    if (!events_known_) return matched_ = true;
    const std::string key = NameKey(row.event);
    const auto& events = by_label_.contains(key) ? by_label_ : by_id_;
    if (!events.contains(key)) return false;
    for (const size_t i : events.at(key)) SG_RETURN_IF_ERROR(of_events_[i].Add(sheet, row, project));
    return matched_ = true;
  }

  bool matched() const { return matched_; }

  JoinedMetadata::Project Values(size_t columns) const {
    JoinedMetadata::Project project{of_project_.Over(std::vector<std::string>(columns))};
    for (const Claims& claims : of_events_) project.event_values.push_back(claims.Over(project.values));
    return project;
  }

 private:
  bool events_known_;
  std::unordered_map<std::string, std::vector<size_t>> by_label_;
  std::unordered_map<std::string, std::vector<size_t>> by_id_;
  Claims of_project_;
  std::vector<Claims> of_events_;
  bool matched_ = false;
};

absl::Status CheckAnyMatches(const MetadataSheet& sheet, const RowMatches& matches,
                             std::vector<std::string> names) {
  std::erase(names, "");
  const auto has_project = [](const RowMatches::Match& match) { return !match.projects.empty(); };
  if (names.empty() || std::any_of(matches.rows.begin(), matches.rows.end(), has_project))
    return absl::OkStatus();
  if (sheet.rows.empty()) return BadInput("it matches no project, since it has no row under its header");
  if (matches.headings.empty()) {
    return BadInput(
        R"(it matches no project: it needs a column named "project", with names such as "{}", or columns )"
        "that together fit the projects' paths",
        names[0]);
  }
  return BadInput(
      R"(it matches no project: {} has "{}" under "{}", and the projects are {}. Rename a column that means something else)",
      sheet.rows[0].place, matches.rows[0].name, fmt::join(matches.headings, ", "), SomeOf(names));
}

// A lab's `label` is as often a dye as a wave's name. It is then an ordinary column.
std::optional<MetadataSheet> WithLabelsOfItsOwn(MetadataSheet sheet, std::span<const ProjectNames> projects) {
  std::set<std::string> events;
  for (const ProjectNames& project : projects) {
    for (const auto& [id, label] : project.events) events.insert({NameKey(id), NameKey(label)});
  }
  // A wave that is still to be found, or is gone, is known by its usual name.
  const auto names_event = [&](const MetadataSheet::Row& row) {
    const std::string key = NameKey(row.event);
    return !key.empty() &&
           (events.contains(key) || HeadingLetters(key).starts_with("sd") || key.starts_with("wave"));
  };
  if (std::ranges::any_of(sheet.rows, names_event)) return std::nullopt;
  sheet.event_heading.clear();
  sheet.columns.emplace_back("label");
  for (MetadataSheet::Row& row : sheet.rows) row.values.push_back(std::exchange(row.event, ""));
  return sheet;
}

}  // namespace

absl::StatusOr<JoinedMetadata> Join(const MetadataSheet& sheet, std::span<const ProjectNames> projects) {
  if (HeadingLetters(sheet.event_heading) == "label") {
    if (const std::optional<MetadataSheet> plain = WithLabelsOfItsOwn(sheet, projects))
      return Join(*plain, projects);
  }
  std::vector<std::string> paths;
  for (const ProjectNames& project : projects) paths.push_back(project.path);
  const std::vector<std::string> names = DistinctEnds(paths, 2);
  SG_ASSIGN_OR_RETURN(const RowMatches matches, MatchRows(sheet, paths));
  SG_RETURN_IF_ERROR(CheckAnyMatches(sheet, matches, names));

  std::vector<ProjectClaims> claims(projects.begin(), projects.end());
  std::vector<std::string> stray_rows, shared_rows, stray_projects;
  for (size_t i = 0; i < sheet.rows.size(); ++i) {
    const MetadataSheet::Row& row = sheet.rows[i];
    int matched = 0;
    for (const size_t project : matches.rows[i].projects) {
      SG_ASSIGN_OR_RETURN(const bool added, claims[project].Add(sheet, row, names[project]));
      matched += added ? 1 : 0;
    }
    const std::string event = row.event.empty() ? "" : fmt::format(R"(, event "{}")", row.event);
    if (matched != 1)
      (matched == 0 ? stray_rows : shared_rows)
          .push_back(fmt::format(R"({} ("{}"{}))", row.place, matches.rows[i].name, event));
  }
  JoinedMetadata joined{.columns = sheet.columns, .notices = sheet.notices};
  for (size_t i = 0; i < projects.size(); ++i) {
    joined.projects.push_back(claims[i].Values(sheet.columns.size()));
    if (!claims[i].matched() && !paths[i].empty()) stray_projects.push_back(names[i]);
  }
  if (!stray_rows.empty())
    joined.notices.push_back("rows of the metadata sheet that match nothing: " + SomeOf(stray_rows));
  if (!shared_rows.empty())
    joined.notices.push_back("rows of the metadata sheet that each serve several projects: " +
                             SomeOf(shared_rows));
  if (!stray_projects.empty())
    joined.notices.push_back("the metadata sheet has no row for " + SomeOf(stray_projects));
  return joined;
}

}  // namespace swellgrid
