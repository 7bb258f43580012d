// Expected values are from SciPy 1.10 (ttest_ind with equal_var=False, ttest_rel and t.interval).

#include <cmath>
#include <deque>

#include "core/cohort/methods.h"
#include "core/cohort/statistics/study_tables.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

void ExpectTest(const TTest& test, const TTest& expected) {
  EXPECT_NEAR(test.t, expected.t, 1e-9);
  EXPECT_NEAR(test.degrees_of_freedom, expected.degrees_of_freedom, 1e-9);
  EXPECT_NEAR(test.p, expected.p, 1e-12);
  EXPECT_NEAR(test.low, expected.low, 1e-7);
  EXPECT_NEAR(test.high, expected.high, 1e-7);
}

TEST(TTests, AgreeWithSciPyOnStudentsSleepData) {
  const Series a = {0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2},
               b = {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  ExpectTest(WelchTest(a, b),
             {1.8608134674868526, 17.776473516178495, 0.07939414018735823, -0.205483231, 3.365483231});
  ExpectTest(PairedTest(a, b), {4.062127683382037, 9, 0.00283289019738427, 0.700114237, 2.459885763});
}

TEST(TTests, KeepTheirDigitsFarInTheTail) {
  EXPECT_NEAR(WelchTest({1, 1.001}, {900, 900.002, 900.001}).p / 6.301649782352896e-18, 1, 1e-6);
}

TEST(TTests, GiveNoPForValuesThatDifferOnlyByRounding) {
  EXPECT_THAT(WelchTest({0.1 + 0.2, 0.3}, {0.7, 0.7, 0.7}).p, IsNan());
  EXPECT_THAT(PairedTest({0.1, 0.2, 0.7}, {1.1, 1.2, 1.7}).p, IsNan());
}

TEST(TTests, HolmsCorrectionNeverFallsAndSkipsEmptyValues) {
  const auto near = [](double p) { return DoubleNear(p, 1e-15); };
  EXPECT_THAT(HolmCorrected({0.04, kEmpty, 0.01, 0.03, 0.6, 0.7}),
              ElementsAre(near(0.12), IsNan(), near(0.05), near(0.12), 1, 1));
}

class StudyTest : public testing::Test {
 protected:
  // A recording whose waves have these speeds.
  void Add(const std::string& project, std::vector<std::string> cells, const Series& speeds) {
    cells.resize(columns_.size());
    const std::vector<std::string>& kept = cells_.emplace_back(std::move(cells));
    if (speeds.empty()) rows_.push_back({StudyRow::Kind::kNoWave, project, kept});
    for (const double speed : speeds) {
      rows_.push_back({StudyRow::Kind::kMeasuredWave, project, kept, Series(FigureTable().size(), kEmpty)});
      rows_.back().figures[0] = speed;
    }
  }
  // One recording of one wave for each animal.
  void AddGroup(const std::string& group, const std::vector<std::pair<std::string, double>>& animals) {
    for (const auto& [animal, speed] : animals) Add(animal + group, {animal, group}, {speed});
  }
  Study Made() const { return StudyOf(rows_, columns_); }

  std::vector<std::string> columns_ = {"Mouse ID", "group", "exclude"};
  std::deque<std::vector<std::string>> cells_;
  std::vector<StudyRow> rows_;
};

TEST_F(StudyTest, AnimalIsTheMeanOfItsRecordingsMeansLessThoseExcluded) {
  Add("a", {"m1", "drug", "no"}, {1, 2, 3, kEmpty});
  Add("b", {"M1", "Drug", "0"}, {6});
  Add("c", {"m1", "drug"}, {});
  Add("d", {"m1", "drug", "bubble"}, {100});
  rows_.push_back({StudyRow::Kind::kUnmeasuredWave, "b", cells_[1]});
  rows_.push_back({StudyRow::Kind::kNotCounted, "gone", cells_[1]});
  const Study study = Made();
  EXPECT_EQ(CsvText(RecordingTable(study)),
            "project,animal,group,exclude,n_waves,n_measured,wave_speed_mm_per_min\r\n"
            "a,m1,drug,no,4,4,2\r\nb,m1,drug,0,2,1,6\r\nc,m1,drug,,0,0,\r\n");
  EXPECT_EQ(CsvText(AnimalTable(study)),
            "animal,group,n_recordings,n_waves,wave_speed_mm_per_min\r\nm1,drug,3,6,4\r\n");
  EXPECT_THAT(study.notices, ElementsAre(HasSubstr(R"(d ("bubble"))")));
}

TEST_F(StudyTest, ThreeGroupsAreComparedInPairsFromTheControlWithHolmsCorrection) {
  AddGroup("10 mM", {{"e1", 1.0}, {"e2", 1.4}, {"e3", 1.1}, {"e4", 1.9}});
  AddGroup("Vehicle control", {{"c1", 3.1}, {"c2", 3.9}, {"c3", 3.4}});
  AddGroup("2.5 mM", {{"d1", 2.1}, {"d2", 3.0}, {"d3", 2.8}});
  const Study study = Made();
  EXPECT_THAT(study.groups, ElementsAre("Vehicle control", "2.5 mM", "10 mM"));
  ASSERT_EQ(study.comparisons.size(), 3);
  EXPECT_NEAR(study.comparisons[0].p, 0.08261359554263431, 1e-12);
  EXPECT_NEAR(study.comparisons[1].p, 3 * 0.0015834900085270104, 1e-12);
  EXPECT_NEAR(study.comparisons[2].p, 2 * 0.01948777216401009, 1e-12);
  EXPECT_THAT(CsvText(ComparisonTable(study)),
              AllOf(HasSubstr("wave_speed_mm_per_min,Vehicle control,10 mM,3,4,3.4666"),
                    HasSubstr(",-2.1166"), HasSubstr(",-2.94026")));
  EXPECT_THAT(StatisticsSentences(study),
              AllOf(HasSubstr("Welch's"), HasSubstr("Holm"), HasSubstr("10 mM, n = 4")));
}

TEST_F(StudyTest, NumbersAreOneGroupHoweverTheyAreTypedAndSortByValue) {
  for (const char* group : {"10", "3.0", "none", "3", "0,5", "-1"}) Add(group, {"m1", group}, {1});
  EXPECT_THAT(Made().groups, ElementsAre("-1", "0,5", "3.0", "10", "none"));
}

TEST_F(StudyTest, SameAnimalsInBothGroupsArePairedByName) {
  AddGroup("control", {{"m1", 3.1}, {"m2", 3.9}, {"m3", 3.4}, {"m4", 9}});
  AddGroup("bicuculline", {{"m3", 2.8}, {"m1", 2.1}, {"m2", 3.0}});
  const Study::Comparison comparison = Made().comparisons.at(0);
  EXPECT_EQ(comparison.TestName(), "paired t test");
  EXPECT_NEAR(comparison.p, 0.020172747912974354, 1e-12);
  EXPECT_NEAR(comparison.mean_b - comparison.mean_a, -2.5 / 3, 1e-12);
  EXPECT_EQ(comparison.n_a, 3);
  EXPECT_EQ(comparison.note, "left out for being in only one of the groups: m4");
}

TEST_F(StudyTest, OneAnimalInBothGroupsIsLeftOutOfWelchsTest) {
  AddGroup("control", {{"m1", 3.1}, {"m2", 3.9}, {"m3", 3.4}});
  AddGroup("drug", {{"m1", 2.1}, {"m4", 3.0}, {"m5", 2.8}});
  const Study::Comparison comparison = Made().comparisons.at(0);
  EXPECT_NEAR(comparison.p, 0.16903794896297825, 1e-12);
  EXPECT_EQ(comparison.note, "left out for being in both groups: m1");
}

TEST_F(StudyTest, WithoutTwoAnimalsAGroupThereIsAReasonAndNoP) {
  AddGroup("control", {{"m1", 3.1}, {"m2", 3.9}});
  Add("a", {"m3", "drug"}, {2.1, 2.2});
  Add("b", {"m3", "drug"}, {2.4, 2.5});
  Add("c", {"", "drug"}, {2.7});
  EXPECT_THAT(Made().comparisons.at(0).p, IsNan());
  EXPECT_THAT(Made().comparisons.at(0).note, HasSubstr("two animals"));
  EXPECT_THAT(Made().notices, ElementsAre(AllOf(HasSubstr(R"(no "Mouse ID")"), testing::EndsWith(" c"))));
  columns_[0] = "cage";
  EXPECT_THAT(Made().comparisons.at(0).p, IsNan());
  EXPECT_THAT(Made().comparisons.at(0).note, HasSubstr(R"(no column "animal")"));
}

}  // namespace
}  // namespace swellgrid
