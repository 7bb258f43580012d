// A cohort as its statistics see it: waves in recordings, recordings in animals, and animals in groups. The
// animal is the unit, since its waves are not independent. docs/outputs/statistics.md gives the rules.

#ifndef SWELLGRID_CORE_COHORT_STATISTICS_STUDY_H_
#define SWELLGRID_CORE_COHORT_STATISTICS_STUDY_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/cohort/statistics/t_tests.h"
#include "core/results/figure_table.h"

namespace swellgrid {

// A row of the cohort table.
struct StudyRow {
  enum class Kind {
    kMeasuredWave,
    // Failed, stale or not run: it counts as a wave, and has no figures.
    kUnmeasuredWave,
    // It stands for a recording that has none.
    kNoWave,
    // Such as a project that is gone, or could not be read.
    kNotCounted,
  };

  Kind kind = Kind::kNotCounted;
  // No two projects have the same.
  std::string project;
  // One for each column of the sheet.
  std::span<const std::string> cells;
  // Of a measured wave: one for each row of FigureTable.
  Series figures;
};

struct Study {
  // A project, or the part of it that is of one animal and group. Excluded waves are not in it.
  struct Recording {
    std::string project;
    // Indices into `animal_names` and `groups`.
    std::optional<size_t> animal;
    std::optional<size_t> group;
    // One for each column of the sheet; empty where its waves differ.
    std::vector<std::string> cells;
    int waves = 0;
    int measured_waves = 0;
    // By figure: the value of each measured wave, which may be kEmpty, and their mean.
    std::vector<Series> values;
    Series means;
  };

  // An animal in one group. One that is in two groups stands here twice.
  struct Animal {
    size_t name = 0;
    std::optional<size_t> group;
    std::vector<size_t> recordings;
    // By figure: the mean of its recordings' means.
    Series means;
  };

  struct Comparison {
    enum class Test { kNone, kWelch, kPaired };

    size_t figure = 0;
    // Indices into `groups`, with a before b.
    size_t a = 0;
    size_t b = 0;
    // The animals that it rests on. Absent if the sheet names none; the means are then over recordings.
    std::optional<int64_t> n_a;
    std::optional<int64_t> n_b;
    double mean_a = kEmpty;
    double mean_b = kEmpty;
    Test test = Test::kNone;
    TTest result;
    // The p to report: `result.p`, with Holm's correction if the figure has several tests.
    double p = kEmpty;
    bool corrected = false;
    // Why there is no p, or which animals were left out.
    std::string note;

    // Such as `Welch's t test, Holm-corrected`; empty if there is no p.
    std::string TestName() const;
  };

  // Where one of the rows went.
  struct Place {
    std::optional<size_t> recording;
    // The sheet's reason, if it is excluded.
    std::string excluded;
  };

  // The headlines that some wave has, and always the first.
  std::vector<const Figure*> figures;
  // The sheet's headings, and those among them that were used.
  std::vector<std::string> columns;
  std::optional<size_t> animal_column;
  std::optional<size_t> group_column;
  std::vector<std::string> animal_names;
  // The control first, and the rest by value or name.
  std::vector<std::string> groups;
  std::vector<Recording> recordings;
  // By group and then name.
  std::vector<Animal> animals;
  // By figure and then pair of groups.
  std::vector<Comparison> comparisons;
  // One for each row.
  std::vector<Place> places;
  std::vector<std::string> notices;
};

Study StudyOf(std::span<const StudyRow> rows, std::span<const std::string> columns);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_STATISTICS_STUDY_H_
