#include "core/cohort/statistics/study.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <tuple>

#include "absl/strings/str_split.h"
#include "core/cohort/sheet/column_meanings.h"
#include "core/cohort/sheet/row_matching.h"
#include "core/cohort/sheet/typed_values.h"
#include "core/cohort/statistics/comparisons.h"

namespace swellgrid {
namespace {

// Beyond this, a column is no list of treatments, and its pairs would run into the thousands.
constexpr size_t kMostGroupsCompared = 30;

std::string CellIn(const StudyRow& row, std::optional<size_t> column) {
  return column && !SaysNothing(row.cells[*column]) ? row.cells[*column] : "";
}

// Animal `3` is animal `3.0`, but `1.10` is not `1.1`.
std::string AnimalKey(std::string_view name) {
  const std::optional<double> number = TypedNumber(name);
  return number && *number != std::round(*number) ? std::string(name) : ValueKey(name);
}

// Numbers by value, also before a unit (`0.5 mM`, `10 mM`), and then names as people count (`m2`, `m10`).
bool ComesBefore(const std::string& a, const std::string& b) {
  const auto leading_number = [](std::string text) {
    std::replace(text.begin(), text.end(), ',', '.');
    double value = INFINITY;
    std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
    return std::isfinite(value) ? value : INFINITY;
  };
  const double of_a = leading_number(a), of_b = leading_number(b);
  return of_a != of_b ? of_a < of_b : strverscmp(ValueKey(a).c_str(), ValueKey(b).c_str()) < 0;
}

// Least for the name that is likeliest the control's. One that only has such a word (`drug control`) comes
// after those that are one.
size_t ControlRank(const std::string& group) {
  constexpr std::array kWords = {"control", "controls", "ctrl",     "ctl",      "con",       "vehicle", "veh",
                                 "sham",    "wt",       "wildtype", "baseline", "untreated", "saline"};
  const auto rank = [&](const std::string& word) -> size_t {
    return std::find(kWords.begin(), kWords.end(), HeadingLetters(word)) - kWords.begin();
  };
  size_t least = rank(group) < kWords.size() ? rank(group) : 2 * kWords.size();
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(group, absl::ByAnyChar(" _-/(),"))))
    least = std::min(least, kWords.size() + rank(word));
  return least;
}

// The different values of a column in order, each as it was first typed.
class Levels {
 public:
  using KeyFunction = std::string (*)(std::string_view);

  Levels(std::span<const StudyRow* const> rows, std::optional<size_t> column, KeyFunction key_of)
      : column_(column), key_of_(key_of) {
    for (const StudyRow* row : rows) {
      const std::string cell = CellIn(*row, column);
      if (!cell.empty() && index_.emplace(key_of(cell), 0).second) names_.push_back(cell);
    }
    std::sort(names_.begin(), names_.end(), ComesBefore);
    Number();
  }

  void PutControlFirst() {
    const auto control = std::min_element(
        names_.begin(), names_.end(),
        [](const std::string& a, const std::string& b) { return ControlRank(a) < ControlRank(b); });
    if (control != names_.end()) std::rotate(names_.begin(), control, control + 1);
    Number();
  }

  const std::vector<std::string>& names() const { return names_; }
  std::optional<size_t> Of(const StudyRow& row) const {
    const std::string cell = CellIn(row, column_);
    return cell.empty() ? std::nullopt : std::optional(index_.at(key_of_(cell)));
  }

 private:
  void Number() {
    for (size_t i = 0; i < names_.size(); ++i) index_[key_of_(names_[i])] = i;
  }

  std::optional<size_t> column_;
  KeyFunction key_of_;
  std::vector<std::string> names_;
  std::map<std::string, size_t> index_;
};

std::vector<const Figure*> HeadlinesOf(std::span<const StudyRow* const> rows) {
  std::vector<const Figure*> figures;
  for (size_t i = 0; i < FigureTable().size(); ++i) {
    const auto has_it = [i](const StudyRow* row) {
      return !row->figures.empty() && !std::isnan(row->figures[i]);
    };
    if (FigureTable()[i].rank == Figure::Rank::kHeadline &&
        (i == 0 || std::any_of(rows.begin(), rows.end(), has_it)))
      figures.push_back(&FigureTable()[i]);
  }
  return figures;
}

void AddWave(const StudyRow& row, std::span<const Figure* const> figures, Study::Recording& recording) {
  for (size_t i = 0; i < row.cells.size(); ++i) {
    if (ValueKey(recording.cells[i]) != ValueKey(row.cells[i])) recording.cells[i].clear();
  }
  recording.waves += row.kind == StudyRow::Kind::kNoWave ? 0 : 1;
  if (row.kind != StudyRow::Kind::kMeasuredWave) return;
  ++recording.measured_waves;
  for (size_t i = 0; i < figures.size(); ++i)
    recording.values[i].push_back(row.figures[figures[i] - FigureTable().data()]);
}

void AddAnimals(Study& study) {
  std::map<std::pair<size_t, size_t>, Study::Animal> animals;
  for (size_t i = 0; i < study.recordings.size(); ++i) {
    const Study::Recording& recording = study.recordings[i];
    if (!recording.animal) continue;
    const std::pair key(recording.group.value_or(study.groups.size()), *recording.animal);
    animals.try_emplace(key, *recording.animal, recording.group).first->second.recordings.push_back(i);
  }
  for (auto& [key, animal] : animals) {
    for (size_t figure = 0; figure < study.figures.size(); ++figure) {
      Series means;
      for (const size_t i : animal.recordings) means.push_back(study.recordings[i].means[figure]);
      animal.means.push_back(MeanOf(means));
    }
    study.animals.push_back(std::move(animal));
  }
}

// Names the recordings whose cell in `column` is empty.
void NoteUnassigned(std::optional<size_t> column, std::optional<size_t> Study::Recording::* level,
                    Study& study) {
  std::vector<std::string> projects;
  for (const Study::Recording& recording : study.recordings) {
    if (!(recording.*level) && recording.waves > 0) projects.push_back(recording.project);
  }
  if (!column || projects.empty()) return;
  study.notices.push_back(fmt::format(R"(waves with no "{}" in the sheet are in no comparison: those of {})",
                                      study.columns[*column], SomeOf(projects)));
}

}  // namespace

Study StudyOf(std::span<const StudyRow> rows, std::span<const std::string> columns) {
  Study study{.columns = {columns.begin(), columns.end()},
              .animal_column = ColumnMeaning(Meaning::kAnimal, columns),
              .group_column = ColumnMeaning(Meaning::kGroup, columns)};
  const std::optional<size_t> exclude_column = ColumnMeaning(Meaning::kExclude, columns);
  std::vector<const StudyRow*> counted;
  std::vector<std::string> excluded;
  for (const StudyRow& row : rows) {
    Study::Place& place = study.places.emplace_back();
    if (!SaysNo(CellIn(row, exclude_column))) {
      place.excluded = CellIn(row, exclude_column);
      const std::string named = fmt::format(R"({} ("{}"))", row.project, place.excluded);
      if (excluded.empty() || excluded.back() != named) excluded.push_back(named);
    } else if (row.kind != StudyRow::Kind::kNotCounted) {
      counted.push_back(&row);
    }
  }
  if (!excluded.empty())
    study.notices.push_back("the statistics leave out what the sheet excludes, in " + SomeOf(excluded));

  const Levels animals(counted, study.animal_column, AnimalKey);
  Levels groups(counted, study.group_column, ValueKey);
  groups.PutControlFirst();
  study.animal_names = animals.names();
  study.groups = groups.names();
  study.figures = HeadlinesOf(counted);
  std::map<std::tuple<std::string, std::optional<size_t>, std::optional<size_t>>, size_t> recordings;
  for (const StudyRow* row : counted) {
    const std::optional<size_t> animal = animals.Of(*row), group = groups.Of(*row);
    const auto [entry, added] =
        recordings.try_emplace({row->project, animal, group}, study.recordings.size());
    if (added) {
      study.recordings.push_back({row->project, animal, group, {row->cells.begin(), row->cells.end()}});
      study.recordings.back().values.resize(study.figures.size());
    }
    AddWave(*row, study.figures, study.recordings[entry->second]);
    study.places[row - rows.data()].recording = entry->second;
  }
  for (Study::Recording& recording : study.recordings) {
    for (const Series& values : recording.values) recording.means.push_back(MeanOf(values));
  }
  AddAnimals(study);
  if (!study.group_column) return study;

  NoteUnassigned(study.group_column, &Study::Recording::group, study);
  NoteUnassigned(study.animal_column, &Study::Recording::animal, study);
  if (study.groups.size() <= kMostGroupsCompared) {
    study.comparisons = CompareGroups(study);
  } else {
    study.notices.push_back(
        fmt::format(R"(no groups are compared: the sheet's column "{}" has {}, and the limit is {})",
                    columns[*study.group_column], study.groups.size(), kMostGroupsCompared));
  }
  return study;
}

}  // namespace swellgrid
