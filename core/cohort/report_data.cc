#include "core/cohort/report_data.h"

#include <set>
#include <vector>

#include "core/base/version.h"
#include "core/cohort/methods.h"
#include "core/outputs/documents.h"
#include "core/project/python_json.h"

namespace swellgrid {
namespace {

template <typename Number>
Json JsonOrNull(std::optional<Number> value) {
  return value ? Json(*value) : Json();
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

Json StudyEntry(const Study& study, const Table& table) {
  const auto column = [&table](std::optional<size_t> of_sheet) {
    return of_sheet ? Json(table.columns[kColumnsBeforeSheet + *of_sheet]) : Json();
  };
  Json comparisons = Json::array();
  for (const Study::Comparison& one : study.comparisons) {
    comparisons.push_back({{"figure", study.figures[one.figure]->key},
                           {"a", one.a},
                           {"b", one.b},
                           {"n_a", JsonOrNull(one.n_a)},
                           {"n_b", JsonOrNull(one.n_b)},
                           {"difference", JsonOf(one.mean_b - one.mean_a)},
                           {"low", JsonOf(one.result.low)},
                           {"high", JsonOf(one.result.high)},
                           {"p", JsonOf(one.p)},
                           {"test", one.TestName()},
                           {"note", one.note}});
  }
  return {{"animal_column", column(study.animal_column)},
          {"group_column", column(study.group_column)},
          {"animals", study.animal_names},
          {"groups", study.groups},
          {"comparisons", std::move(comparisons)}};
}

Json RowEntry(const CohortRow& row, const Table::Row& of_table, const Study& study,
              const Study::Place& place) {
  Json cells = Json::array();
  for (const Cell& cell : of_table) cells.push_back(JsonOfCell(cell));
  const Study::Recording* recording = place.recording ? &study.recordings[*place.recording] : nullptr;
  return {{"cells", std::move(cells)},
          {"flags", row.measured() ? row.part["flags"] : Json::object()},
          {"notices", row.Notices()},
          {"recording", JsonOrNull(place.recording)},
          {"animal", recording != nullptr ? JsonOrNull(recording->animal) : Json()},
          {"group", recording != nullptr ? JsonOrNull(recording->group) : Json()},
          {"excluded", place.excluded}};
}

// Of each project whose waves were found, and which is still there.
Json SearchEntries(std::span<const CohortRow> rows) {
  Json searches = Json::array();
  for (size_t i = 0; i < rows.size(); ++i) {
    const CohortProject& project = *rows[i].project;
    if (project.state == EventState::kGone || project.wave_search.empty() ||
        (i > 0 && rows[i - 1].project == &project))
      continue;
    absl::StatusOr<Json> search = ParsePythonJson(project.wave_search);
    if (!search.ok() || !search->is_object()) continue;
    (*search)["project"] = rows[i].facts.project;
    searches.push_back(*std::move(search));
  }
  return searches;
}

}  // namespace

Json ReportData(std::span<const CohortRow> rows, const Table& table, const Study& study,
                std::span<const std::string> sheet_notices) {
  Json entries = Json::array();
  std::vector<const Json*> parts;
  std::set<std::string> releases;
  table.for_each_row([&](const Table::Row& cells) {
    const size_t i = entries.size();
    entries.push_back(RowEntry(rows[i], cells, study, study.places[i]));
    if (!rows[i].measured() || !study.places[i].recording) return;
    parts.push_back(&rows[i].part);
    releases.insert(rows[i].event->release);
  });
  std::vector<std::string> notices(sheet_notices.begin(), sheet_notices.end());
  notices.insert(notices.end(), study.notices.begin(), study.notices.end());
  const auto first_of_sheet = table.columns.begin() + kColumnsBeforeSheet;
  Json data = {{"version", Version()},
               {"columns", table.columns},
               {"sheet_columns", std::vector(first_of_sheet, first_of_sheet + study.columns.size())},
               {"figures", ShownFigures()},
               {"study", StudyEntry(study, table)},
               {"notices", notices},
               {"methods", MethodsParagraph(parts, releases) + StatisticsSentences(study)}};
  data["searches"] = SearchEntries(rows);
  data["rows"] = std::move(entries);
  return data;
}

}  // namespace swellgrid
