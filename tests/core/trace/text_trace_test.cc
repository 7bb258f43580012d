#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

#include "absl/strings/str_replace.h"
#include "tests/core/trace/trace_file.h"

namespace swellgrid {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsNan;
using TextTrace = TraceFileTest;

// With this, each second's mean is -1.5, 2.5 and 10 in the first channel and 7 in the second.
constexpr const char* kRows = "0\t-1\t7\n0.5\t-2\t7\n1\t2.25\t7\n1.5\t2.75\t7\n2\t1e1\t7\n2.5\t+10\t7\n";

std::string RowsWith(std::initializer_list<std::pair<absl::string_view, absl::string_view>> changes) {
  return absl::StrReplaceAll(kRows, changes);
}

std::string LabChartBlock(double day, const std::string& range, const std::string& rows) {
  return fmt::format(
      "Interval=\t0.5 s\nExcelDateTime=\t{:.16e}\t01/05/2025 "
      "15:08:44.1\nTimeFormat=\tStartOfBlock\nDateFormat=\t\n"
      "ChannelTitle=\tDC\tFlow\nRange=\t{}\t10.000 V\nUnitName=\t*\tmL/s\n{}",
      day, range, rows);
}

std::string Wide(const std::string& ascii) {
  std::string wide = "\xFF\xFE";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST_F(TextTrace, ReadsTheSameSamplesHoweverTheyWereSaved) {
  const std::string plain = std::string("Time (s)\tDC (mV)\tOther (V)\n") + kRows;
  for (const std::string& file : std::vector<std::string>{
           plain,
           "\uFEFF" + absl::StrReplaceAll(plain, {{"\n", "\r\n"}}),
           absl::StrReplaceAll(plain, {{"\n", "\r"}}),
           absl::StrReplaceAll(plain, {{"\n", "\t\n\n"}}) + "End of data",
           absl::StrReplaceAll(plain, {{"\t", ";"}, {".", ","}}),
           absl::StrReplaceAll(plain, {{".", ","}, {"-", "\u2212"}}),
           "# " + absl::StrReplaceAll(plain, {{"\t", "   "}}),
           Wide(plain),
           "Mouse 3\nRate,2\n12,5\n\ntime_s, DC_mV, Other_V\n" + RowsWith({{"\t", ", "}}),
           "Zeit;DC;Other\n[s];[mV];[V]\n---;---\n" + RowsWith({{"\t", ";"}}),
           "\"Time\",\"DC [millivolts]\",\"a, b\"\n\"" +
               RowsWith({{"\t", "\",\""}, {"\n", "\"\n\""}, {".", ","}}),
           "DC (mV),Time (s),b\n-1.5,0,1\n2.5,1,1\n10,2,1\n",
           ",Time (ms),DC (mV)\n0,0,-1\n1,500,-2\n2,1000,2.25\n3,1500,2.75\n4,2000,10\n",
           "Time\tDC (mV)\n14:59:59.0\t-1.5\n15:00:00.0\t2.5\n15:00:01.0\t10",
           "ATF\t1.0\n2\t3\n\"AcquisitionMode=Gap Free\"\n\"Signals=\"\t\"DC\"\t\"IN 1\"\n\"Time "
           "(s)\"\t\"Trace #1 (mV)\"\t\"Trace #1 (pA)\"\n" +
               RowsWith({}),
           LabChartBlock(45778.5, "200.0 mV", RowsWith({{"2.25\t7", "2.25\t7\t#* KCl, 1 M"}})),
           LabChartBlock(45778.5, "200.0 mV",
                         "0\t01/05/2025\t-1.5\t7\n1\t01/05/2025\t2.5\t7\n2\t01/05/2025\t10\t7\n"),
       }) {
    SCOPED_TRACE(file);
    const auto trace = Open(file, "dc");
    ASSERT_TRUE(trace.ok()) << trace.status();
    EXPECT_THAT(Means(*trace, 4, 1), ElementsAre(-1.5, 2.5, 10, IsNan()));
    EXPECT_EQ((*trace)->channel_name(), "DC");
    EXPECT_EQ((*trace)->unit(), "mV");
    EXPECT_THAT((*trace)->notices(), IsEmpty());
  }
}

TEST_F(TextTrace, TimesOfDayCountFromTheFirstRowAcrossMidnight) {
  // The headings, and the start of three rows that are a second apart.
  const std::vector<std::array<std::string, 4>> cases = {
      {"Timestamp,", "2026-03-02T23:59:59.250,", "2026-03-03T00:00:00.250,", "2026-03-03T00:00:01.250,"},
      {"Date,", "2026-12-31 23:59:59Z,", "2027-01-01 00:00:00Z,", "2027-01-01 00:00:01Z,"},
      {"Time,", "2026-03-29T01:59:59+01:00,", "2026-03-29T03:00:00+02:00,", "2026-03-29T03:00:01+02:00,"},
      {"Datum;Uhrzeit;", "02.03.2026;23:59:59,1;", "03.03.2026;00:00:00,1;", "03.03.2026;00:00:01,1;"},
      {"Time\tDate\t", "11:59:59 PM\t2/3/26\t", "12:00:00 AM\t2/4/26\t", "12:00:01 AM\t2/4/26\t"},
      {"Time (UTC),", "28-Feb-2026 23:59:59,", "01-Mar-2026 00:00:00,", "01-Mar-2026 00:00:01,"},
      {"Date Time ", "2026/03/02 23:59:59 ", "2026/03/03 00:00:00 ", "2026/03/03 00:00:01 "},
      {"#,Time,", "1,23:59:59.000,", "2,00:00:00.000,", "3,00:00:01.000,"},
      {"Time,Elapsed (s),", "12:59:59 PM,7,", "1:00:00 PM,8,", "1:00:01 PM,9,"},
      {"Date,Time,", "2026-03-02,0:00:00,", "2026-03-03,0:00:01,", "2026-03-03,0:00:02,"},
      {"Date,Time (ms),", "2026-03-02,0,", "2026-03-03,1000,", "2026-03-03,2000,"},
  };
  for (const auto& [headings, first, second, third] : cases) {
    const std::string rows = fmt::format("{}-1.5\n{}2.5\n{}10.0\n", first, second, third);
    const auto trace = Open(fmt::format("Started\n2026-03-02 14:00:00\n{}DC_mV\n{}", headings, rows));
    ASSERT_TRUE(trace.ok()) << rows << trace.status();
    EXPECT_THAT(Means(*trace, 4, 1), ElementsAre(-1.5, 2.5, 10, IsNan())) << rows;
    EXPECT_THAT((*trace)->notices(), IsEmpty()) << rows;
  }
  EXPECT_THAT(Means(Must(Open("2026-03-02\t23:59:59\t1\n2026-03-03\t00:00:00\t2\n")), 2, 1),
              ElementsAre(1, 2));
}

TEST_F(TextTrace, DatesPlaceRowsThatAreDaysApart) {
  const auto block = [](const std::string& rows) {
    return absl::StrReplaceAll(LabChartBlock(45778, "2 mV", rows), {{"StartOfBlock", "TimeOfDay"}});
  };
  const auto trace =
      Must(Open(block("15:00:00.0\t01/05/2025\t1\t7\n") + block("14:00:00.0\t03/05/2025\t2\t7\n")));
  EXPECT_THAT(Means(trace, 1, 1), ElementsAre(1));
  EXPECT_THAT(Means(trace, 1, 1, 47 * 3600), ElementsAre(2));
}

TEST_F(TextTrace, UnitsAreReadHoweverTheyAreJoinedToTheName) {
  for (const std::string headings :
       {"TimeMs\tDC-mV", "time.ms\tDC.mV", "Time..ms.\tDC..mV.", "Time-ms\tDC {mV}", "Time <ms>\tDC:mV",
        "timeInMilliseconds\tDC_(mV)_"}) {
    SCOPED_TRACE(headings);
    const auto trace = Must(Open(headings + "\n0\t1\n500\t2\n1000\t5\n1500\t7\n", "dc"));
    EXPECT_THAT(Means(trace, 2, 1), ElementsAre(1.5, 6));
    EXPECT_EQ(trace->unit(), "mV");
  }
}

TEST_F(TextTrace, SaysWhatItAssumed) {
  const auto bare = Must(Open(kRows, "2"));
  EXPECT_THAT(Means(bare, 1, 1), ElementsAre(7));
  EXPECT_THAT(bare->notices(), ElementsAre(HasSubstr("channel 2 is read"), HasSubstr("states no unit"),
                                           HasSubstr("time in seconds")));
  EXPECT_EQ(Must(Open(std::string("Time\tDC (\xB5V)\tb\n") + kRows))->unit(), "µV");
}

TEST_F(TextTrace, TheTimeColumnIsTheClockAndMissingSamplesAreNoData) {
  const auto trace =
      Must(Open("t\tDC\n-0.3\t1\n-0.2\tNaN\n-0.1\t\n432.1\t2\n432.1\t9\n432.1\t4\n432.2\t#N/A\n"));
  EXPECT_THAT(Means(trace, 3, 10, -0.3), ElementsAre(1, IsNan(), IsNan()));
  const TraceBin bin = Must(trace->Bins(4321, 1, 10, 0))[0];
  EXPECT_THAT((std::vector{bin.mean, bin.median, bin.deviation, bin.min, bin.max}),
              ElementsAre(5, 4, DoubleEq(std::sqrt(26.0 / 3)), 2, 9));
}

TEST_F(TextTrace, LabChartsBlocksStandAtTheirDatesInTheFirstOnesUnit) {
  const std::string first = LabChartBlock(45778.5, "200.0 mV", kRows);
  const auto trace =
      Must(Open(first + LabChartBlock(45778.5 + 4 / 86400.0, "2.000 V", "0\t0.5\t7\n1\t0.25\t7\n")));
  EXPECT_THAT(Means(trace, 6, 1), ElementsAre(-1.5, 2.5, 10, IsNan(), 500, 250));
  EXPECT_EQ(Must(Open(first, "Flow"))->unit(), "mL/s");
  EXPECT_THAT(ErrorOf(Open(first + first)), HasSubstr("line 21: the time goes back"));
  EXPECT_THAT(ErrorOf(Open(first + LabChartBlock(45779, "5 pA", kRows))), HasSubstr("\"pA\" in another"));
}

TEST_F(TextTrace, EveryRowOfALongFileIsInItsOwnBinOnce) {
  constexpr int kCount = 60'000;
  std::string file = "Time (ms)\tDC (mV)\tNote\r\n";
  for (int i = 0; i < kCount; ++i) file += fmt::format("{}\t{}\t{:30}\r\n", i, i, "");
  for (const std::string& saved : {file, Wide(file)}) {
    const std::vector<TraceBin> bins = Must(Must(Open(saved))->Bins(0, kCount / 3, 1000.0 / 3, 0));
    for (int i = 0; i < kCount / 3; ++i)
      ASSERT_THAT((std::vector{bins[i].min, bins[i].mean, bins[i].max}),
                  ElementsAre(3 * i, 3 * i + 1, 3 * i + 2));
  }
  EXPECT_THAT(ErrorOf(Open(file + "59000\t1\r\n")), HasSubstr("line 60002: the time goes back"));
  EXPECT_THAT(ErrorOf(Must(Open(file + "60000\t1,5\r\n"))->Bins(60, 1, 1, 0)),
              HasSubstr("line 60002: \"1,5\" is not a number"));
}

TEST_F(TextTrace, ANumberOfAnyLengthIsTheOneThatTheCLibraryReads) {
  std::mt19937 random(1);
  std::string file = "Time (s)\tDC (mV)\n";
  std::vector<double> expected;
  for (int row = 0; row < 4000; ++row) {
    std::string number;
    while (std::ssize(number) <= row % 22) number += static_cast<char>('0' + random() % 10);
    if (row % 7 != 0) number.insert(random() % (number.size() + 1), ".");
    if (row % 3 == 0) number.insert(0, "-");
    file += fmt::format("{}.5\t{}\n", row, number);
    expected.push_back(std::strtod(number.c_str(), nullptr));
  }
  EXPECT_EQ(Means(Must(Open(file)), 4000, 1), expected);
  EXPECT_EQ(Means(Must(Open(absl::StrReplaceAll(file, {{".", ","}, {"\t", "; "}}))), 4000, 1), expected);
}

TEST_F(TextTrace, WhatCouldBeMisreadIsRefusedWithItsCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "the file is empty. A trace is a file of WaveSurfer (.h5) or pClamp (.abf), an EDF file, or text"},
      {std::string("PK\3\4\0\0", 6), "A trace is a file of"},
      {"DC (mV)\n1.5\n1.6\n1.7\n", "no rows that start with a time"},
      {std::string("Sample\tDC (mV)\tb\n") + kRows, "none of its columns is headed as a time"},
      {std::string("Time (frames)\tDC (mV)\tb\n") + kRows, "its times are in \"frames\""},
      {"Time,DC\n0,0,1,5\n0,5,1,6\n1,0,1,7\n", "commas could part columns or be decimal marks"},
      {"Time,DC\n0.0,(1.5)\n0.5,1.0\n", "line 2: \"(1.5)\" is not a number"},
      {"Time\tDC\n14:00:00\t1\n14:00:01\t1\n13:00:00\t1\n", "line 4: the time goes back"},
      {"Time\tDC\n2026-02-28 14:00:00\t1\n2026-02-28 14:00:01\t1\n2026-02-28 14:00:02\t1\n2026-02-28 "
       "14:00:03\t1\n"
       "2026-02-28 14:00:04\t1\n2026-02-30 14:00:00\t1\n",
       "line 7: \"2026-02-30 14:00:00\" is not a time"},
      {"Time\tDC\n46095.58681\t1\n46095.58682\t2\n", "numbers of days"},
      {"Time,DC\n14:00:00,x\n14:00:01,1.5\n14:00:02,1.5\n", "line 2: \"x\" is not a number"},
      {"Time\tDC\n5\t1\n5\t2\n", "does not advance"},
      {std::string("Time\tDC\tb\n") + kRows + "1,000.5\t1\n", "line 8: \"1,000.5\" is not a time"},
      {std::string("Time\tDC\tb\n") + kRows + "3\toverload\n", "line 8: \"overload\" is not a number"},
      {std::string("Time (s)\tTrace #1 (mV)\tTrace #2 (mV)\n") + kRows, "sweeps side by side"},
      {LabChartBlock(45778, "2 V", "1\t7\n2\t7\n3\t7\n"), "with \"Time\" ticked"}};
  for (const auto& [file, cause] : cases) EXPECT_THAT(ErrorOf(Open(file)), HasSubstr(cause)) << file;
  EXPECT_THAT(ErrorOf(Open(std::string("Time\tDC\tdc\n") + kRows, "DC")),
              HasSubstr("several channels are called"));
}

}  // namespace
}  // namespace swellgrid
