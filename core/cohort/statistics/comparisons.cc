#include "core/cohort/statistics/comparisons.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/cohort/sheet/row_matching.h"

namespace swellgrid {
namespace {

using Comparison = Study::Comparison;

// Of the group's animals that have the figure, by the index of their name.
std::map<size_t, double> AnimalMeans(const Study& study, size_t group, size_t figure) {
  std::map<size_t, double> means;
  for (const Study::Animal& animal : study.animals) {
    if (animal.group == group && !std::isnan(animal.means[figure])) means[animal.name] = animal.means[figure];
  }
  return means;
}

double MeanOverRecordings(const Study& study, size_t group, size_t figure) {
  Series means;
  for (const Study::Recording& recording : study.recordings) {
    if (recording.group == group) means.push_back(recording.means[figure]);
  }
  return MeanOf(means);
}

// Animals that are in both groups are not independent, and those in one have no partner. So where there are
// both kinds, the test takes the kind that gives more animals a side, and says which it left out.
void TestOverAnimals(const Study& study, Comparison& comparison) {
  const std::map<size_t, double> in_a = AnimalMeans(study, comparison.a, comparison.figure),
                                 in_b = AnimalMeans(study, comparison.b, comparison.figure);
  const size_t pairs = std::count_if(in_a.begin(), in_a.end(),
                                     [&](const auto& animal) { return in_b.contains(animal.first); });
  const bool paired = pairs > 0 && 2 * pairs >= std::min(in_a.size(), in_b.size());
  std::vector<std::string> left_out;
  const auto usable = [&](const std::map<size_t, double>& group, const std::map<size_t, double>& other) {
    Series means;
    for (const auto& [animal, mean] : group) {
      const std::string& name = study.animal_names[animal];
      if (other.contains(animal) == paired)
        means.push_back(mean);
      else if (std::find(left_out.begin(), left_out.end(), name) == left_out.end())
        left_out.push_back(name);
    }
    return means;
  };
  const Series a = usable(in_a, in_b), b = usable(in_b, in_a);
  comparison.n_a = a.size();
  comparison.n_b = b.size();
  comparison.mean_a = MeanOf(a);
  comparison.mean_b = MeanOf(b);
  comparison.result = paired ? PairedTest(a, b) : WelchTest(a, b);
  if (a.size() < 2 || b.size() < 2) {
    comparison.note = paired ? "no p: a paired test takes at least two animals that are in both groups"
                             : "no p: a test takes at least two animals in each group";
  } else if (std::isnan(comparison.result.p)) {
    comparison.note = "no p: the values do not vary between animals";
  } else {
    comparison.test = paired ? Comparison::Test::kPaired : Comparison::Test::kWelch;
  }
  if (left_out.empty()) return;
  comparison.note += fmt::format("{}left out for being in {}: {}", comparison.note.empty() ? "" : "; ",
                                 paired ? "only one of the groups" : "both groups", SomeOf(left_out));
}

Comparison Compare(const Study& study, size_t figure, size_t a, size_t b) {
  Comparison comparison{.figure = figure, .a = a, .b = b};
  if (study.animal_column) {
    TestOverAnimals(study, comparison);
  } else {
    comparison.mean_a = MeanOverRecordings(study, a, figure);
    comparison.mean_b = MeanOverRecordings(study, b, figure);
    comparison.note = R"(no p: the sheet has no column "animal", and recordings of one animal are not )"
                      "independent; these means are over recordings";
  }
  return comparison;
}

}  // namespace

std::string Study::Comparison::TestName() const {
  if (test == Test::kNone) return "";
  return fmt::format("{} t test{}", test == Test::kPaired ? "paired" : "Welch's",
                     corrected ? ", Holm-corrected" : "");
}

std::vector<Comparison> CompareGroups(const Study& study) {
  std::vector<Comparison> comparisons;
  for (size_t figure = 0; figure < study.figures.size(); ++figure) {
    const size_t first = comparisons.size();
    Series p;
    for (size_t a = 0; a < study.groups.size(); ++a) {
      for (size_t b = a + 1; b < study.groups.size(); ++b)
        p.push_back(comparisons.emplace_back(Compare(study, figure, a, b)).result.p);
    }
    const bool several = std::count_if(p.begin(), p.end(), [](double one) { return !std::isnan(one); }) > 1;
    const Series corrected = HolmCorrected(p);
    for (size_t i = 0; i < p.size(); ++i) {
      comparisons[first + i].p = corrected[i];
      comparisons[first + i].corrected = several;
    }
  }
  return comparisons;
}

}  // namespace swellgrid
