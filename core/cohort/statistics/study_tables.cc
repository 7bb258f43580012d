#include "core/cohort/statistics/study_tables.h"

#include <fmt/core.h>

#include <set>

#include "core/base/unicode.h"
#include "core/cohort/sheet/typed_values.h"

namespace swellgrid {
namespace {

Cell LevelCell(const std::vector<std::string>& names, std::optional<size_t> index) {
  return index ? CellOfTyped(names[*index]) : Cell();
}

std::vector<std::string> WithFigureColumns(std::vector<std::string> columns, const Study& study) {
  for (const Figure* figure : study.figures) columns.emplace_back(figure->key);
  return columns;
}

}  // namespace

Table RecordingTable(const Study& study) {
  std::vector<size_t> others;
  std::vector<std::string> headings;
  for (size_t i = 0; i < study.columns.size(); ++i) {
    if (i == study.animal_column || i == study.group_column) continue;
    others.push_back(i);
    headings.push_back(study.columns[i]);
  }
  std::vector<Table::Row> rows;
  for (const Study::Recording& recording : study.recordings) {
    Table::Row& row =
        rows.emplace_back(Table::Row{recording.project, LevelCell(study.animal_names, recording.animal),
                                     LevelCell(study.groups, recording.group)});
    for (const size_t i : others) row.push_back(CellOfTyped(recording.cells[i]));
    row.insert(row.end(), {int64_t{recording.waves}, int64_t{recording.measured_waves}});
    row.insert(row.end(), recording.means.begin(), recording.means.end());
  }
  return TableOf(
      WithSheetColumns(WithFigureColumns({"project", "animal", "group", "n_waves", "n_measured"}, study), 3,
                       headings),
      std::move(rows));
}

Table AnimalTable(const Study& study) {
  std::vector<Table::Row> rows;
  for (const Study::Animal& animal : study.animals) {
    int64_t waves = 0;
    for (const size_t i : animal.recordings) waves += study.recordings[i].waves;
    Table::Row& row = rows.emplace_back(Table::Row{LevelCell(study.animal_names, animal.name),
                                                   LevelCell(study.groups, animal.group),
                                                   int64_t{std::ssize(animal.recordings)}, waves});
    row.insert(row.end(), animal.means.begin(), animal.means.end());
  }
  return TableOf(WithFigureColumns({"animal", "group", "n_recordings", "n_waves"}, study), std::move(rows));
}

Table ComparisonTable(const Study& study) {
  std::vector<Table::Row> rows;
  rows.reserve(study.comparisons.size());
  for (const Study::Comparison& one : study.comparisons) {
    rows.push_back({std::string(study.figures[one.figure]->key), LevelCell(study.groups, one.a),
                    LevelCell(study.groups, one.b), CellOf(one.n_a), CellOf(one.n_b), one.mean_a, one.mean_b,
                    one.mean_b - one.mean_a, one.result.low, one.result.high, one.p, one.TestName(),
                    one.result.p, one.result.t, one.result.degrees_of_freedom, one.note});
  }
  return TableOf({"figure", "group_a", "group_b", "n_a", "n_b", "mean_a", "mean_b", "difference", "ci_low",
                  "ci_high", "p", "test", "p_uncorrected", "t", "df", "note"},
                 std::move(rows));
}

std::vector<std::string> WithSheetColumns(std::vector<std::string> own, size_t place,
                                          std::span<const std::string> of_sheet) {
  std::set<std::string> taken(own.begin(), own.end());
  for (const std::string& heading : of_sheet) {
    std::string name = heading;
    for (int number = 2; !taken.insert(CaseFolded(name)).second; ++number)
      name = fmt::format("{}_{}", heading, number);
    own.insert(own.begin() + place++, name);
  }
  return own;
}

}  // namespace swellgrid
