#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/file_system.h"
#include "core/base/unicode.h"
#include "core/cohort/metadata_sheet.h"
#include "core/project/safe_name.h"

namespace swellgrid {
namespace {

std::string KeyOf(std::string_view name) {
  std::string key = CaseFolded(Trimmed(name));
  absl::StrReplaceAll({{"\u00A0", " "}}, &key);
  absl::RemoveExtraAsciiWhitespace(&key);
  std::replace(key.begin(), key.end(), '\\', '/');
  return key.starts_with("./") ? key.substr(2) : key;
}

// A project answers to each end of its path, with its suffix or without: `run3`, `mouse 1/run3.swell`…
std::unordered_map<std::string, std::set<size_t>> ProjectsByKey(std::span<const ProjectNames> projects) {
  std::unordered_map<std::string, std::set<size_t>> by_key;
  for (size_t i = 0; i < projects.size(); ++i) {
    for (const std::string& path : {projects[i].path, Path(projects[i].path).replace_extension().string()}) {
      for (size_t start = 0; start < path.size(); ++start) {
        if (start == 0 || path[start - 1] == '/') by_key[KeyOf(path.substr(start))].insert(i);
      }
    }
  }
  return by_key;
}

// The first few, and how many more there are.
std::string Some(const std::vector<std::string>& names) {
  const size_t shown = std::min<size_t>(names.size(), 50);
  const std::string more = shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "";
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "), more);
}

// The rows that have spoken of one project or event, by column.
class Claims {
 public:
  absl::Status Add(const MetadataSheet& sheet, const MetadataSheet::Row& row) {
    rows_.resize(sheet.columns.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (row.values[i].empty()) continue;
      if (rows_[i] != nullptr && CaseFolded(rows_[i]->values[i]) != CaseFolded(row.values[i])) {
        return BadInput(
            R"(lines {} and {} give "{}" different values of {}: "{}" and "{}"; if they are of different events, )"
            R"(name each in a column "event")",
            rows_[i]->line, row.line, row.project, sheet.columns[i], rows_[i]->values[i], row.values[i]);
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
  explicit ProjectClaims(const ProjectNames& names) : of_events_(names.events.size()) {
    for (size_t i = 0; i < names.events.size(); ++i) {
      by_label_[KeyOf(names.events[i].label)].push_back(i);
      by_id_[KeyOf(names.events[i].id)].push_back(i);
    }
  }

  // Whether the row matched.
  absl::StatusOr<bool> Add(const MetadataSheet& sheet, const MetadataSheet::Row& row) {
    if (row.event.empty()) {
      SG_RETURN_IF_ERROR(of_project_.Add(sheet, row));
      return matched_ = true;
    }
    const std::string key = KeyOf(row.event);
    const auto& events = by_label_.contains(key) ? by_label_ : by_id_;
    if (!events.contains(key)) return false;
    for (const size_t i : events.at(key)) SG_RETURN_IF_ERROR(of_events_[i].Add(sheet, row));
    return matched_ = true;
  }

  bool matched() const { return matched_; }

  JoinedMetadata::Project Values(size_t columns) const {
    JoinedMetadata::Project project{of_project_.Over(std::vector<std::string>(columns))};
    for (const Claims& claims : of_events_) project.event_values.push_back(claims.Over(project.values));
    return project;
  }

 private:
  std::unordered_map<std::string, std::vector<size_t>> by_label_;
  std::unordered_map<std::string, std::vector<size_t>> by_id_;
  Claims of_project_;
  std::vector<Claims> of_events_;
  bool matched_ = false;
};

}  // namespace

absl::StatusOr<JoinedMetadata> Join(const MetadataSheet& sheet, std::span<const ProjectNames> projects) {
  const auto by_key = ProjectsByKey(projects);
  std::vector<ProjectClaims> claims(projects.begin(), projects.end());
  std::vector<std::string> stray_rows, stray_projects;
  for (const MetadataSheet::Row& row : sheet.rows) {
    const auto found = by_key.find(KeyOf(row.project));
    bool matched = false;
    if (found != by_key.end()) {
      if (found->second.size() > 1) {
        std::vector<std::string> paths;
        for (const size_t i : found->second) paths.push_back(projects[i].path);
        return BadInput(R"(line {}: "{}" fits several projects ({}); put the folder before it)", row.line,
                        row.project, Some(paths));
      }
      SG_ASSIGN_OR_RETURN(matched, claims[*found->second.begin()].Add(sheet, row));
    }
    const std::string event = row.event.empty() ? "" : fmt::format(R"(, event "{}")", row.event);
    if (!matched) stray_rows.push_back(fmt::format(R"(line {} ("{}"{}))", row.line, row.project, event));
  }
  JoinedMetadata joined{.columns = sheet.columns};
  for (size_t i = 0; i < projects.size(); ++i) {
    joined.projects.push_back(claims[i].Values(sheet.columns.size()));
    if (!claims[i].matched() && !projects[i].path.empty()) {
      const Path path = projects[i].path;
      stray_projects.push_back((path.parent_path().filename() / path.filename()).string());
    }
  }
  if (!stray_rows.empty())
    joined.notices.push_back("rows of the metadata sheet that match nothing: " + Some(stray_rows));
  if (!stray_projects.empty())
    joined.notices.push_back("the metadata sheet has no row for " + Some(stray_projects));
  return joined;
}

}  // namespace swellgrid
