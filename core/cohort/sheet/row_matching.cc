#include "core/cohort/sheet/row_matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/unicode.h"
#include "core/cohort/sheet/column_meanings.h"
#include "core/cohort/sheet/path_columns.h"
#include "core/cohort/sheet/typed_values.h"

namespace swellgrid {
namespace {

using NameParts = std::vector<std::string>;

NameParts PartsOfPath(const std::string& path) {
  NameParts parts = absl::StrSplit(path, '/', absl::SkipEmpty());
  std::erase_if(parts, [](const std::string& part) { return part == "." || part == ".."; });
  return parts;
}

std::string PathOfParts(const NameParts& parts, size_t first, size_t end) {
  return fmt::format("{}", fmt::join(parts.begin() + first, parts.begin() + end, "/"));
}

// Less `.swell`, or `.ome.tif`, but not the `.5` of `dose 2.5`.
std::string WithoutSuffix(std::string key) {
  const size_t dot = key.find_last_of("./");
  if (dot != std::string::npos && key[dot] == '.' && key.size() > dot + 3 &&
      absl::ascii_isalpha(key[dot + 1]))
    key.resize(dot);
  if (key.ends_with(".ome")) key.resize(key.size() - 4);
  return key;
}

// Whether a later name of the path differs from this one at most in its digits, as `slice2` from `slice1`.
bool HasLikeNameBelow(const NameParts& parts, size_t folder) {
  const auto form = [](std::string name) {
    std::erase_if(name, absl::ascii_isdigit);
    return name;
  };
  return std::any_of(parts.begin() + folder + 1, parts.end(), [&](const std::string& name) {
    return form(WithoutSuffix(name)) == form(parts[folder]);
  });
}

// Finds projects by the end of their own path, or else of a folder's above them.
class ProjectIndex {
 public:
  struct Found {
    std::set<size_t> projects;
    // The paths of the files or folders that have the name.
    std::set<std::string> places;
  };

  explicit ProjectIndex(const ProjectPaths& projects) {
    const std::vector<std::string>& paths = projects.all;
    // A folder `m3` around the whole study is not the animal's, if animals' folders lie inside it.
    std::set<size_t> around_the_study;
    for (const std::string& path : paths) {
      const NameParts parts = PartsOfPath(NameKey(path));
      for (size_t end = 1; std::cmp_less(end, projects.own_depth) && end < parts.size(); ++end) {
        if (HasLikeNameBelow(parts, end - 1)) around_the_study.insert(end);
      }
    }
    for (size_t i = 0; i < paths.size(); ++i) {
      const std::string key = NameKey(paths[i]);
      const NameParts parts = PartsOfPath(key), as_named = PartsOfPath(paths[i]);
      for (size_t end = 1; end <= parts.size(); ++end) {
        const std::string place =
            end < parts.size() && parts.size() == as_named.size() ? PathOfParts(as_named, 0, end) : paths[i];
        for (size_t first = 0; first < end; ++first) {
          const std::string name = PathOfParts(parts, first, end);
          if (first + 1 == end && around_the_study.contains(end)) continue;
          Add(end == parts.size() ? files_[name] : folders_[name], i, place);
          if (end == parts.size()) Add(files_[WithoutSuffix(name)], i, place);
        }
      }
    }
  }

  // Its first `skipped` folders are not looked at.
  Found Find(const NameParts& parts, size_t skipped) const {
    if (skipped >= parts.size()) return {};
    const std::string name = PathOfParts(parts, skipped, parts.size());
    if (files_.contains(name)) return files_.at(name);
    if (folders_.contains(name)) return folders_.at(name);
    // The sheet may name the movie that a project was made from.
    return files_.contains(WithoutSuffix(name)) ? files_.at(WithoutSuffix(name)) : Found();
  }

 private:
  static void Add(Found& found, size_t project, const std::string& place) {
    found.projects.insert(project);
    found.places.insert(place);
  }

  std::unordered_map<std::string, Found> files_;
  std::unordered_map<std::string, Found> folders_;
};

// By each row's project cell. Whole paths of another computer (`D:\Imaging\day1\slice1`) lose as few folders
// as it takes for one to match, and only folders that all share: `day2\slice1` must not come down to
// `slice1`.
std::vector<ProjectIndex::Found> FindByProjectCell(const MetadataSheet& sheet, const ProjectIndex& index) {
  std::vector<ProjectIndex::Found> found;
  std::map<size_t, NameParts> whole_paths;
  for (const MetadataSheet::Row& row : sheet.rows) {
    const std::string key = NameKey(row.project);
    if (key.starts_with('/') || key.find(":/") == 1) whole_paths[found.size()] = PartsOfPath(key);
    found.push_back(index.Find(PartsOfPath(key), 0));
  }
  const auto any_whole_path = [&](const auto& holds) {
    return std::any_of(whole_paths.begin(), whole_paths.end(), holds);
  };
  for (size_t last = 0; !whole_paths.empty(); ++last) {
    const NameParts& first = whole_paths.begin()->second;
    const auto matched = [&](const auto& path) { return !found[path.first].projects.empty(); };
    const auto differs = [&](const auto& path) {
      return last + 1 >= path.second.size() || path.second[last] != first[last];
    };
    if (any_whole_path(matched) || any_whole_path(differs)) break;
    for (const auto& [row, parts] : whole_paths) found[row] = index.Find(parts, last + 1);
  }
  return found;
}

// Whether some project cell fits several places, or stands in several rows for the same event.
bool NeedsMoreColumns(const MetadataSheet& sheet, std::span<const ProjectIndex::Found> found) {
  std::map<std::pair<std::string, std::string>, const MetadataSheet::Row*> seen;
  for (size_t i = 0; i < found.size(); ++i) {
    const MetadataSheet::Row& row = sheet.rows[i];
    if (found[i].places.size() > 1) return true;
    const MetadataSheet::Row& first =
        *seen.try_emplace({NameKey(row.project), NameKey(row.event)}, &row).first->second;
    if (!found[i].projects.empty() && first.values != row.values) return true;
  }
  return false;
}

absl::StatusOr<std::vector<PathColumn>> PathColumnsOf(const MetadataSheet& sheet, const ProjectPaths& paths) {
  std::vector<PathColumn> columns;
  for (size_t i = 0; i < sheet.columns.size(); ++i) {
    const std::optional<Meaning> meaning = MeaningOf(sheet.columns[i]);
    if (meaning && (IsSetting(*meaning) || meaning == Meaning::kExclude)) continue;
    SG_ASSIGN_OR_RETURN(std::optional<PathColumn> column,
                        AsPathColumn(sheet.columns[i], sheet.ValuesIn(i), paths));
    if (column) columns.push_back(*std::move(column));
  }
  // Beside the day of the recording there may be a date of birth.
  const auto has_the_dates = [](const PathColumn& column) {
    return column.holds_dates && column.FitsAnyPath();
  };
  if (std::any_of(columns.begin(), columns.end(), has_the_dates))
    std::erase_if(columns,
                  [&](const PathColumn& column) { return column.holds_dates && !has_the_dates(column); });
  return columns;
}

// For a sheet whose project cells, if it has any, are the end of no path. They may still be a part of one
// (`recording` is 2, for `rec2.swell`), or be the same in every row and name the study.
absl::StatusOr<std::vector<PathColumn>> ColumnsInPlaceOfProject(const MetadataSheet& sheet,
                                                                const ProjectPaths& paths) {
  std::vector<std::string> cells;
  cells.reserve(sheet.rows.size());
  for (const MetadataSheet::Row& row : sheet.rows) cells.push_back(row.project);
  const bool names_none =
      sheet.project_heading.empty() || (cells.size() > 1 && std::set(cells.begin(), cells.end()).size() == 1);
  SG_ASSIGN_OR_RETURN(std::vector<PathColumn> columns, PathColumnsOf(sheet, paths));
  SG_ASSIGN_OR_RETURN(std::optional<PathColumn> own,
                      AsPathColumn(sheet.project_heading, std::move(cells), paths));
  if (!own && !names_none) columns.clear();
  if (own) columns.insert(columns.begin(), *std::move(own));
  return columns;
}

// Whether no two rows have the same key and different cells.
bool FollowsFrom(std::span<const std::string> keys, const PathColumn& column) {
  std::map<std::string_view, std::string> cell_of;
  for (size_t row = 0; row < keys.size(); ++row) {
    if (keys[row].empty() || SaysNothing(column.cells[row])) continue;
    const std::string cell = NameKey(column.cells[row]);
    if (cell_of.try_emplace(keys[row], cell).first->second != cell) return false;
  }
  return true;
}

// A folder that holds all the projects may be one animal's or one day's, or only happen to be named so
// (`m3_pilot`). Its column is dropped if the sheet shows that nearer names tell the rows apart without it. A
// slice's number may do so by chance, so it is trusted only inside the folder that holds the sheet.
void DropColumnsAroundTheStudy(const MetadataSheet& sheet, bool by_project_cell, const ProjectPaths& paths,
                               std::vector<PathColumn>& columns) {
  std::vector<std::string> keys;
  keys.reserve(sheet.rows.size());
  for (const MetadataSheet::Row& row : sheet.rows)
    keys.push_back(by_project_cell ? NameKey(row.project) : "");
  bool has_key = by_project_cell, has_animal_or_day = false;
  for (int depth = paths.own_depth; depth >= 0; --depth) {
    std::erase_if(columns, [&](const PathColumn& column) {
      if (column.depth != depth || depth == paths.own_depth || !has_key) return false;
      // The sheet of a single animal shows nothing of how the next one's recordings will be named.
      const bool shown = has_animal_or_day && (column.paths_with.size() > 1 || !column.NamesAnimalOrDay());
      // A recording that the sheet lacks must not take another animal's row.
      const bool may_be_its_animal =
          MeaningOf(column.heading) == Meaning::kAnimal && (paths.below_sheet || !column.FitsAnyPath());
      return ((shown && !may_be_its_animal) || depth < paths.sheet_depth) && FollowsFrom(keys, column);
    });
    for (const PathColumn& column : columns) {
      if (column.depth != depth) continue;
      has_key = true;
      has_animal_or_day = has_animal_or_day || column.NamesAnimalOrDay();
      for (size_t row = 0; row < keys.size(); ++row) {
        if (!SaysNothing(column.cells[row])) keys[row] += "\n" + NameKey(column.cells[row]);
      }
    }
  }
}

// Keeps those of the projects whose paths have all the row's cells in these columns. Says whether they name
// an animal or a day, which may well have several projects.
bool Narrow(std::span<const PathColumn> columns, size_t row, RowMatches::Match& match) {
  bool names_several = false, complete = true;
  for (const PathColumn& column : columns) {
    const std::string& cell = column.cells[row];
    complete = complete && !SaysNothing(cell);
    if (SaysNothing(cell)) continue;
    std::erase_if(match.projects,
                  [&](size_t project) { return !column.paths_with.at(cell).contains(project); });
    match.name += (match.name.empty() ? "" : ", ") + cell;
    names_several = names_several || column.NamesAnimalOrDay();
  }
  if (match.name.empty()) match.projects.clear();
  return names_several && complete;
}

}  // namespace

absl::StatusOr<RowMatches> MatchRows(const MetadataSheet& sheet, std::span<const std::string> all_paths) {
  std::vector<std::string> given;
  std::vector<size_t> index_in_all;
  std::set<size_t> every_project;
  for (size_t i = 0; i < all_paths.size(); ++i) {
    if (all_paths[i].empty()) continue;
    every_project.insert(given.size());
    given.push_back(all_paths[i]);
    index_in_all.push_back(i);
  }
  const ProjectPaths paths(std::move(given), sheet.path);
  const std::vector<ProjectIndex::Found> found = FindByProjectCell(sheet, ProjectIndex(paths));
  const bool any_found = std::any_of(found.begin(), found.end(),
                                     [](const ProjectIndex::Found& one) { return !one.projects.empty(); });
  std::vector<PathColumn> columns;
  if (!any_found || NeedsMoreColumns(sheet, found)) {
    SG_ASSIGN_OR_RETURN(columns, any_found ? PathColumnsOf(sheet, paths) : ColumnsInPlaceOfProject(sheet, paths));
  }
  const bool by_project_cell = any_found || columns.empty();
  DropColumnsAroundTheStudy(sheet, by_project_cell, paths, columns);

  RowMatches matches;
  if (by_project_cell && !sheet.project_heading.empty()) matches.headings.push_back(sheet.project_heading);
  for (const PathColumn& column : columns) matches.headings.push_back(column.heading);
  for (size_t row = 0; row < sheet.rows.size(); ++row) {
    RowMatches::Match match{every_project};
    if (by_project_cell) match = {found[row].projects, sheet.rows[row].project};
    const bool names_several = Narrow(columns, row, match);
    if (match.projects.size() > 1 && !(by_project_cell ? found[row].places.size() == 1 : names_several)) {
      const std::vector<std::string> ends = DistinctEnds(paths.all, 2);
      std::vector<std::string> names;
      names.reserve(match.projects.size());
      for (const size_t project : match.projects) names.push_back(ends[project]);
      return BadInput(
          R"({}: "{}" fits several projects ({}); put the folder before it, or add a column of dates such as 2026-03-02)",
          sheet.rows[row].place, match.name, SomeOf(names));
    }
    RowMatches::Match& kept = matches.rows.emplace_back(std::set<size_t>(), match.name);
    for (const size_t project : match.projects) kept.projects.insert(index_in_all[project]);
  }
  return matches;
}

std::string NameKey(std::string_view name) {
  std::string key = CaseFolded(name);
  for (size_t at = 0; (at = key.find("\u00A0", at)) != std::string::npos;) key.replace(at, 2, " ");
  absl::RemoveExtraAsciiWhitespace(&key);
  std::replace(key.begin(), key.end(), '\\', '/');
  return key;
}

std::vector<std::string> DistinctEnds(std::span<const std::string> paths, size_t least_parts) {
  std::unordered_map<std::string, int> uses;
  for (const std::string& path : paths) {
    const NameParts parts = PartsOfPath(path);
    for (size_t first = 0; first < parts.size(); ++first) ++uses[PathOfParts(parts, first, parts.size())];
  }
  std::vector<std::string> ends;
  for (const std::string& path : paths) {
    const NameParts parts = PartsOfPath(path);
    size_t first = parts.size() - std::min(least_parts, parts.size());
    while (first > 0 && uses[PathOfParts(parts, first, parts.size())] > 1) --first;
    ends.push_back(PathOfParts(parts, first, parts.size()));
  }
  return ends;
}

std::string SomeOf(std::span<const std::string> names) {
  const size_t shown = std::min<size_t>(names.size(), 50);
  const std::string more = shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "";
  return fmt::format("{}{}", fmt::join(names.first(shown), ", "), more);
}

}  // namespace swellgrid
