// The files are spelled out from the formats' descriptions.

#include <cstring>

#include "tests/core/trace/trace_file.h"

namespace swellgrid {
namespace {

using ::testing::DoubleEq;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using Abf = TraceFileTest;
using Edf = TraceFileTest;

struct FileDraft {
  template <typename T>
  FileDraft& Put(size_t offset, std::initializer_list<T> values) {
    return Text(offset, {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)});
  }
  FileDraft& Text(size_t offset, std::string_view text) {
    bytes.resize(std::max(bytes.size(), offset + text.size()));
    bytes.replace(offset, text.size(), text);
    return *this;
  }

  std::string bytes;
};

// Two channels, twice a second. "DC" is input 3, and a count of it is 10 V / 1000 / (2 × 0.0625 × 4 × 5) =
// 0.004 mV above 0.75.
FileDraft Abf1() {
  FileDraft file;
  file.Text(0, "ABF ").Put(4, {1.83F}).Put<int16_t>(8, {3}).Put(10, {8}).Put(40, {12});
  file.Put<int16_t>(120, {2})
      .Put(122, {250'000.F})
      .Put(244, {10.F})
      .Put(252, {1000})
      .Put<int16_t>(410, {0, 3});
  file.Text(442, "IN 0      ").Text(472, "DC        ").Text(602, "pA      ").Text(626, "mV      ");
  file.Put(730, {1.F, 0.F, 0.F, 2.F}).Put(922, {1.F, 0.F, 0.F, 0.0625F}).Put(1050, {1.F, 0.F, 0.F, 4.F});
  file.Put(998, {1.F}).Put(1126, {0.25F}).Put<int16_t>(4518, {1}).Put(4588, {5.F});
  return file.Put<int16_t>(6144, {1, 1000, 1, 3000, 2, -500, 2, -500});
}

// The same recording.
FileDraft Abf2() {
  FileDraft file;
  file.Text(0, "ABF2")
      .Put(76, {1, 512, 1, 0})
      .Put(92, {2, 128, 2, 0})
      .Put(220, {3, 80, 5, 0})
      .Put(236, {5, 2, 8, 0});
  file.Put<int16_t>(512, {3}).Put(514, {500'000.F}).Put(622, {10.F}).Put(630, {1000});
  file.Put(1052, {1.F}).Put(1064, {1.F, 0.F, 1.F}).Put(1098, {2, 3});
  file.Put<int16_t>(1154, {1})
      .Put(1158, {5.F})
      .Put(1180, {2.F})
      .Put(1192, {0.0625F, 1.F, 4.F, 0.25F})
      .Put(1226, {4, 5});
  file.Text(1536, "SSCH").Text(1580, std::string_view("Clampex\0IN 0\0pA\0DC\0mV", 21));
  return file.Put<int16_t>(2560, {1, 1000, 1, 3000, 2, -500, 2, -500});
}

TEST_F(Abf, BothVersionsApplyEveryGainAndOffsetOfTheChannel) {
  for (const FileDraft& file : {Abf1(), Abf2()}) {
    const auto trace = Must(Open(file.bytes, "DC"));
    EXPECT_THAT(Means(trace, 3, 1), ElementsAre(DoubleEq(8.75), DoubleEq(-1.25), IsNan()));
    EXPECT_EQ(trace->unit(), "mV");
    const auto first = Must(Open(file.bytes));
    EXPECT_THAT(Means(first, 2, 1), ElementsAre(DoubleEq(0.01), DoubleEq(0.02)));
    EXPECT_THAT(first->notices(), ElementsAre(HasSubstr(R"(channel 1 is read, of 1 "IN 0", 2 "DC")"),
                                              HasSubstr("is in \"pA\"")));
    for (size_t size = 4; size < file.bytes.size(); size += 97)
      EXPECT_THAT(ErrorOf(Open(file.bytes.substr(0, size))), HasSubstr("cut short"));
  }
}

TEST_F(Abf, TheShortHeaderHasTheAmplifiersGainElsewhere) {
  FileDraft file{Abf1().bytes.substr(0, 2048)};
  file.Put(4, {1.5F})
      .Put(40, {4})
      .Put<int16_t>(262, {1, 3})
      .Put(268, {10.F})
      .Text(2048, Abf1().bytes.substr(6144));
  EXPECT_THAT(Means(Must(Open(file.bytes, "DC")), 1, 1), ElementsAre(DoubleEq(4.75)));
}

TEST_F(Abf, FloatsAreAlreadyScaled) {
  FileDraft file = Abf2();
  file.Put<int16_t>(30, {1}).Put(236, {5, 4, 4, 0}).Put(2560, {0.F, 1.5F, 0.F, 2.F});
  EXPECT_THAT(Means(Must(Open(file.bytes, "DC")), 1, 1), ElementsAre(1.75));
}

TEST_F(Abf, SweepsStandAtTheirTimesOrAreRefused) {
  FileDraft file = Abf2();
  file.Put<int16_t>(512, {5}).Put(12, {2});
  EXPECT_THAT(ErrorOf(Open(file.bytes)), HasSubstr("does not say when its sweeps began"));
  file.Put(526, {1000.F}).Put(316, {4, 8, 2, 0}).Put(2048, {0, 4, 2000, 4});
  EXPECT_THAT(Means(Must(Open(file.bytes, "DC")), 3, 1),
              ElementsAre(DoubleEq(8.75), IsNan(), DoubleEq(-1.25)));
  EXPECT_THAT(ErrorOf(Open(FileDraft(file).Put(546, {10}).bytes)), HasSubstr("averages of several runs"));
  EXPECT_THAT(ErrorOf(Open(FileDraft(file).Put(2060, {6}).bytes)), HasSubstr("more samples than it has"));
  EXPECT_THAT(ErrorOf(Open(file.Put(1064, {0.F}).bytes)), HasSubstr("no usable scale"));
}

// Two records of 2 s, with one sample of "Pulse" and two of "DC" in each. `kind` is BDF's or EDF's.
std::string EdfHeader(std::string_view version, std::string_view kind) {
  return fmt::format("{:8}{:160}01.02.2510.00.00{:<8}{:44}{:<8}{:<8}{:<4}", version, "", 768, kind, 2, 2, 2) +
         fmt::format("{:16}{:16}{:160}{:8}{:8}", "Pulse", "DC", "", "bpm", "mV") +
         fmt::format("{:<8}{:<8}{:<8}{:<8}{:<8}{:<8}{:<8}{:<8}", 0, 50, 1, -50, 0, 0, 1, 1000) +
         fmt::format("{:160}{:<8}{:<8}{:64}", "", 1, 2, "");
}

TEST_F(Edf, EachChannelHasItsOwnRateAndRange) {
  const std::string edf = FileDraft{EdfHeader("0", "")}.Put<int16_t>(768, {1, 0, 250, 0, 500, 1000}).bytes;
  const std::string bdf = EdfHeader(
                              "\xFF"
                              "BIOSEMI",
                              "24BIT") +
                          std::string("\1\0\0\0\0\0\xFA\0\0\0\0\0\xF4\1\0\xE8\3\0", 18);
  for (const std::string& file : {edf, bdf}) {
    const auto trace = Must(Open(file, "dc"));
    EXPECT_THAT(Means(trace, 5, 1),
                ElementsAre(DoubleEq(50), DoubleEq(25), DoubleNear(0, 1e-12), DoubleEq(-50), IsNan()));
    EXPECT_THAT(Means(trace, 1, 1, 3), ElementsAre(DoubleEq(-50)));
    EXPECT_EQ(trace->unit(), "mV");
    EXPECT_THAT(Means(Must(Open(file, "1")), 3, 1), ElementsAre(1, IsNan(), 0));
    EXPECT_THAT(ErrorOf(Open(file.substr(0, file.size() - 2))), HasSubstr("cut short"));
  }
}

}  // namespace
}  // namespace swellgrid
