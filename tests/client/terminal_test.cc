#include "client/terminal/terminal.h"

#include <cstdlib>

#include "client/options/option_values.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/results.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Event = v1::EventOutcome;

TEST(Numbers, AreReadWithAPointOrAComma) {
  const std::pair<const char*, double> cases[] = {
      {"0.5", 0.5},     {"0,5", 0.5},       {" 2 ", 2},    {"+2", 2},       {".5", 0.5}, {",5", 0.5},
      {"0,125", 0.125}, {"138,25", 138.25}, {"1e3", 1000}, {"1.250", 1.25}, {"010", 10}};
  for (const auto& [text, value] : cases) EXPECT_EQ(Must(ParsePositive(text)), value) << text;
}

TEST(Numbers, AreNeverReadInPart) {
  for (const char* text : {"", "0", "-1", "nan", "inf", "1e999", "1e-320", "5fps", "1/2", "1 000", "1,000.5",
                           "1.000,5", "1,2,3", "0x10"}) {
    EXPECT_FALSE(ParsePositive(text).ok()) << text;
  }
  for (const char* text : {"", "1.5", "1,5", "-1", "101", "3x", "99999999999"})
    EXPECT_FALSE(ParseCount(text, 0, 100).ok()) << text;
  EXPECT_EQ(Must(ParseCount("010", 0, 100)), 10);
}

TEST(Numbers, WithACommaThatMayGroupThousandsAreRefused) {
  EXPECT_THAT(ErrorOf(ParsePositive("1,250")), HasSubstr("1.250 or 1250"));
  EXPECT_THAT(ErrorOf(ParseNumber("-125,250")), HasSubstr("-125.250 or -125250"));
  EXPECT_EQ(Must(ParseNumber("-0,250")), -0.25);
}

TEST(Sizes, NeedAUnit) {
  EXPECT_EQ(Must(ParseBytes("512M")), 512U << 20);
  EXPECT_EQ(Must(ParseBytes("1,5 GiB")), 1536U << 20);
  EXPECT_EQ(Must(ParseBytes("8gb")), 8ULL << 30);
  for (const char* text : {"8", "G", "8 GG", "8Gbit", "-1G", "1e30T"})
    EXPECT_FALSE(ParseBytes(text).ok()) << text;
}

TEST(Paths, MeanWhatTheyMeanToTheShell) {
  const Scratch scratch;
  std::filesystem::create_directories(scratch / "a/b");
  std::filesystem::create_directory_symlink(scratch / "a/b", scratch / "link");
  EXPECT_EQ(Must(ParsePath((scratch / "./a//b/../c/").string())), scratch / "a/c");
  EXPECT_EQ(Must(ParsePath((scratch / "link/../c").string())), scratch / "a/c");
  EXPECT_EQ(Must(ParsePath("x")), std::filesystem::current_path() / "x");
  setenv("HOME", "/home/ada", 1);
  const v1::PathRemap remap = Must(ParseRemap("D:\\Imaging=~/a=b"));
  EXPECT_EQ(remap.from(), "D:\\Imaging");
  EXPECT_EQ(remap.to(), "/home/ada/a=b");
  EXPECT_FALSE(ParseRemap("/data").ok());
  EXPECT_FALSE(ParsePath("").ok());
}

TEST(Printable, SpellsOutWhatATerminalWouldObeyAndKeepsEveryScript) {
  EXPECT_EQ(Printable("a\x1b[2J\r\n\a"), "a\\x1b[2J\\x0d\\x0a\\x07");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(Printable("caf\xe9 \x9b"), "caf\\xe9 \\x9b");
  EXPECT_EQ(Printable("µ 波 موج"), "µ 波 موج");
}

TEST(TerminalTable, LinesUpWideCharactersAndDropsEmptyColumns) {
  TerminalTable table({{"name"}, {"unused"}, {"n", true}});
  table.Add({"波波波", "", "1"});
  table.Add({"é", "", "200"});
  EXPECT_EQ(table.Text(), "name      n\n波波波    1\né       200\n");
}

TEST(Wrapped, BreaksBetweenWords) {
  EXPECT_EQ(Wrapped("  give it with --px-per-mm", 18), "  give it with\n    --px-per-mm\n");
  EXPECT_EQ(Wrapped("  give it with --px-per-mm", 0), "  give it with --px-per-mm\n");
}

TEST(ProgressLine, FitsATerminalOfAnyWidth) {
  const Progress progress{.activity = "exporting", .done = 1, .total = 2, .events_done = 500, .events = 1000};
  for (int width = 2; width < 200; ++width) EXPECT_LT(ColumnsOf(ProgressLine(progress, 200, width)), width);
  EXPECT_THAT(ProgressLine(progress, 200, 80), HasSubstr("█░"));
  EXPECT_EQ(ProgressLine(progress, 200, 0), "exporting  50%  500/1000 events  3 min 20 s left");
}

TEST(ExitStatus, IsARefusalOnlyIfNoProjectWasWorkedOn) {
  v1::Outcome outcome;
  Event& event = *outcome.add_projects()->add_events();
  for (const auto& [state, status] : {std::pair{Event::STATE_DONE, 0},
                                      {Event::STATE_UP_TO_DATE, 0},
                                      {Event::STATE_FAILED, 1},
                                      {Event::STATE_PENDING, 1},
                                      {Event::STATE_NOT_SELECTED, 0}}) {
    event.set_state(state);
    EXPECT_EQ(static_cast<int>(ExitStatusOf(outcome)), status);
  }
  outcome.add_projects()->set_refused(true);
  outcome.mutable_projects(1)->set_error("cut short");
  EXPECT_EQ(ExitStatusOf(outcome), ExitStatus::kFailed);
  outcome.mutable_projects(0)->set_refused(true);
  EXPECT_EQ(ExitStatusOf(outcome), ExitStatus::kRefused);
}

TEST(OutcomeText, GivesASharedNoticeOnceAndNoEscape) {
  v1::Outcome outcome;
  v1::ProjectOutcome& project = *outcome.add_projects();
  project.set_name("\x1b]0;x\a.swell");
  for (const char* label : {"\x1b[31m", "b", "c"}) {
    Event& event = *project.add_events();
    event.set_label(label);
    event.add_notices("no \x1b scale");
    event.mutable_figures()->set_peak_area_mm2(12.345);
  }
  for (const int width : {0, 80}) {
    EXPECT_THAT(OutcomeText(outcome, width), AllOf(Not(HasSubstr("\x1b")), HasSubstr("12.3 mm²"),
                                                   HasSubstr("and 2 others: no \\x1b scale\n")));
  }
}

}  // namespace
}  // namespace swellgrid
