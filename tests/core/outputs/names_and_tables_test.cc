#include "core/draw/plot.h"
#include "core/formats/table/csv.h"
#include "core/formats/table/markup.h"
#include "core/formats/table/workbook.h"
#include "core/outputs/layout.h"
#include "core/outputs/outputs.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Outputs, GroupsAreOptionalAndWordsRequired) {
  const OutputChoice choice = Must(ParseOutputs(" Metrics, masks,", v1::LAYOUT_REFERENCE));
  EXPECT_EQ(choice.outputs, kMetricOutputs | OutputSet{v1::OUTPUT_MASKS});
  EXPECT_EQ(choice.required, OutputSet{v1::OUTPUT_MASKS});
}

TEST(Outputs, DesktopLayoutHasNoArrivalOrReport) {
  EXPECT_THAT((kAllOutputs - Must(ParseOutputs("default", v1::LAYOUT_DESKTOP)).outputs).List(),
              ElementsAre(v1::OUTPUT_LINEAGE_IMAGES, v1::OUTPUT_ARRIVAL, v1::OUTPUT_REPORT, v1::OUTPUT_NWB,
                          v1::OUTPUT_FIGURES, v1::OUTPUT_MOVIE));
  EXPECT_THAT(ErrorOf(ParseOutputs("report", v1::LAYOUT_DESKTOP)), HasSubstr("--layout reference"));
}

TEST(Outputs, UnknownWordIsNamedBesideTheKnownOnes) {
  EXPECT_THAT(ErrorOf(ParseOutputs("speed,maks", v1::LAYOUT_REFERENCE)),
              AllOf(HasSubstr("\"maks\""), HasSubstr("cropped-masks")));
  EXPECT_FALSE(ParseOutputs("summary", v1::LAYOUT_REFERENCE).ok());
  EXPECT_FALSE(ParseOutputs(",", v1::LAYOUT_REFERENCE).ok());
}

TEST(Outputs, MissingCalibrationIsANoticeUnlessItsOutputWasNamed) {
  const Event event{.frames = {FrameIndex(5), FrameIndex(9)}};
  const auto notices = [&](std::string_view only) {
    return CalibrationNotices(event, false, Must(ParseOutputs(only, v1::LAYOUT_REFERENCE)));
  };
  EXPECT_THAT(Must(notices("default")), ElementsAre(HasSubstr("--fps"), HasSubstr("--px-per-mm"),
                                                    HasSubstr("ROI"), HasSubstr("--baseline-frames")));
  EXPECT_THAT(Must(notices("masks")), IsEmpty());
  EXPECT_TRUE(notices("area,intensity").ok());
  EXPECT_THAT(ErrorOf(notices("speed")), HasSubstr("--fps"));
  EXPECT_THAT(ErrorOf(notices("lineage")), HasSubstr("--px-per-mm"));
  EXPECT_THAT(ErrorOf(notices("cropped-masks")), HasSubstr("no ROI"));
}

ImageName NameOf(v1::Layout layout, v1::Output output, const std::string& frame_name,
                 const std::string& type) {
  v1::FrameTable table;
  table.set_first_frame(7);
  table.set_pixel_type(type);
  table.add_frames()->set_name(frame_name);
  return NameOfImage(layout, output, {.frames = {FrameIndex(7), FrameIndex(9)}}, table, FrameIndex(7));
}

TEST(Layout, FramesGetAFormatThatKeepsTheirValues) {
  EXPECT_EQ(NameOf(v1::LAYOUT_REFERENCE, v1::OUTPUT_FRAMES, "a.tif", "uint16").path,
            "event_extent/000007_event.png");
  EXPECT_EQ(NameOf(v1::LAYOUT_REFERENCE, v1::OUTPUT_FRAMES, "a.tif", "int16").path,
            "event_extent/000007_event.tiff");
  EXPECT_EQ(NameOf(v1::LAYOUT_DESKTOP, v1::OUTPUT_FRAMES, "a.png", "uint16").path,
            "event_extent/000007_a.tiff");
  EXPECT_EQ(NameOf(v1::LAYOUT_DESKTOP, v1::OUTPUT_FRAMES, "a.JPEG", "uint8").format, ImageFormat::kJpeg);
}

TEST(Layout, DesktopNamesFollowTheSourceButStayInTheirFolder) {
  const auto overlay = [](const std::string& name) {
    return NameOf(v1::LAYOUT_DESKTOP, v1::OUTPUT_OVERLAYS, name, "uint16").path;
  };
  EXPECT_EQ(overlay("run.2.TIF_p0003"), "mask_overlays/000007_event_overlay_run.2.tif");
  EXPECT_EQ(overlay("../{0}.bmp"), "mask_overlays/000007_event_overlay_.._{0}.bmp");
  EXPECT_LE(Path(overlay(std::string(251, 'x') + ".png")).filename().string().size(), 255);
}

TEST(Csv, TextIsQuotedAndNeverAFormula) {
  EXPECT_EQ(CsvText(TableOf({"a", "=b"}, {{"x,\"y\"\n", "-1+2"}, {"@x", -1.5}})),
            "a,'=b\r\n\"x,\"\"y\"\"\n\",'-1+2\r\n'@x,-1.5\r\n");
}

TEST(Csv, NumbersAreShortAndReadBackTheSame) {
  EXPECT_EQ(CsvText(TableOf(
                {"a"}, {{0.1, 0.1 + 0.2, 1e5, -0.0, 1e-300, kEmpty, HUGE_VAL, Cell(), int64_t{1} << 60}})),
            "a\r\n0.1,0.30000000000000004,100000,0,1e-300,,,,1152921504606846976\r\n");
}

TEST(Csv, ALongTableWritesEachNumberAsAShortOneDoes) {
  // More distinct numbers than are remembered, each several times; and pairs that are equal as doubles.
  constexpr int64_t kLarge = int64_t{1} << 60;
  std::vector<Table::Row> rows;
  std::string expected = "a,b,c,d,e,f\r\n";
  for (int64_t i = 0; i < 60'000; ++i) {
    const int64_t count = i % 20'000 - 100;
    rows.push_back({count, 1.0 * count, count + 0.5, kLarge + i % 2, 1.0 * kLarge, -2.2250738585072014e-308});
    expected += fmt::format("{0},{0},{1},{2},1152921504606846976,-2.2250738585072014e-308\r\n", count,
                            count + 0.5, kLarge + i % 2);
  }
  EXPECT_TRUE(CsvText(TableOf({"a", "b", "c", "d", "e", "f"}, rows)) == expected);
}

TEST(Markdown, LabelIsNeitherMarkupNorATerminalEscape) {
  EXPECT_EQ(MarkdownText("<b>[x](y) *a* _b_ event_1\x1b\n\xff"),
            "&lt;b&gt;\\[x\\](y) \\*a\\* \\_b\\_ event_1  \uFFFD");
}

ZipEntries PartsOf(const std::vector<Sheet>& sheets, int max_rows = kMaxSheetRows) {
  const Scratch scratch;
  PutFile(scratch / "book.xlsx", Must(WorkbookFile(sheets, max_rows)));
  return EntriesOf(scratch / "book.xlsx");
}

TEST(Workbook, TextStaysTextAndEmptyCellsAreLeftOut) {
  const std::string sheet =
      PartsOf({{"S", TableOf({"a", "b", "c"},
                             {{"=1<2&\x01_x0041_", kEmpty, 0.1 + 0.2}})}})["xl/worksheets/sheet1.xml"];
  EXPECT_THAT(
      sheet,
      HasSubstr(
          R"(<c r="A2" t="inlineStr"><is><t xml:space="preserve">=1&lt;2&amp;_x0001__x005F_x0041_</t></is></c>)"
          R"(<c r="C2"><v>0.30000000000000004</v></c>)"));
}

TEST(Workbook, TextIsCutToWhatACellHolds) {
  const std::string fits(kMaxCellLength - 1, 'x');
  // The last character takes two of a cell's units.
  EXPECT_THAT(PartsOf({{"S", TableOf({"a"}, {{fits + "🐁"}})}})["xl/worksheets/sheet1.xml"],
              HasSubstr(">" + fits + "<"));
}

TEST(Workbook, LongTableGoesOnInMoreSheetsUnderItsHeader) {
  ZipEntries parts =
      PartsOf({{"Long", TableOf({"n"}, {{11}, {12}, {13}, {14}})}, {"Next", TableOf({"m"}, {})}}, 3);
  EXPECT_THAT(parts["xl/workbook.xml"],
              testing::ContainsRegex(R"(name="Long" .*name="Long 2" .*name="Next" sheetId="3")"));
  EXPECT_THAT(parts["xl/worksheets/sheet1.xml"], AllOf(HasSubstr("<v>12<"), Not(HasSubstr("<v>13<"))));
  EXPECT_THAT(parts["xl/worksheets/sheet2.xml"],
              AllOf(HasSubstr(">n<"), HasSubstr(R"(r="A2"><v>13<)"), HasSubstr("<v>14<")));
}

TEST(Workbook, LargeSheetIsWhole) {
  const Table table{std::vector<std::string>(28, "c"), [](const Table::TakeRow& take) {
                      for (int i = 0; i < 3000; ++i) take(Table::Row(28, 1.0 / (i + 1)));
                    }};
  EXPECT_THAT(
      PartsOf({{"S", table}})["xl/worksheets/sheet1.xml"],
      testing::EndsWith(R"(<c r="AB3001"><v>0.0003333333333333333</v></c></row></sheetData></worksheet>)"));
}

TEST(Workbook, RowsWithoutAddressesKeepTheirEmptyCellsInPlace) {
  const Table table{{"a", "b", "c"}, [](const Table::TakeRow& take) {
                      for (int i = 0; i < 20'000; ++i) take({kEmpty, i % 5000 / 8.0, "x"});
                    }};
  EXPECT_THAT(PartsOf({{"S", table}})["xl/worksheets/sheet1.xml"],
              AllOf(HasSubstr(R"(<row r="20000"><c r="B20000"><v>624.75</v>)"),
                    HasSubstr(R"(</row><row><c/><c><v>624.875</v></c><c t="inlineStr">)")));
  std::string expected = "a,b,c\r\n";
  for (int i = 0; i < 20'000; ++i) expected += fmt::format(",{},x\r\n", i % 5000 / 8.0);
  EXPECT_TRUE(CsvText(table) == expected);
}

std::vector<std::string> TickLabels(double low, double high) {
  std::vector<std::string> labels;
  for (const Tick& tick : TicksBetween(low, high, 5)) labels.push_back(tick.label);
  return labels;
}

TEST(Plot, TicksAreRoundAndLabelledAlike) {
  EXPECT_THAT(TickLabels(-0.012, 0.031), ElementsAre("−0.01", "0.00", "0.01", "0.02", "0.03"));
  EXPECT_THAT(TickLabels(0, 119), ElementsAre("0", "50", "100"));
}

TEST(Plot, AnyValuesCanBeDrawn) {
  for (const Series& y :
       {Series{kEmpty, kEmpty}, {0, 0}, {5, 5}, {-1.7e308, 1.7e308}, {1e-320, 2e-320}, {HUGE_VAL, 1}}) {
    EXPECT_THAT(Must(Draw({.title = std::string(500, 'W') + "\xff第", .panels = {{"y", {{y, y}}}}})),
                testing::StartsWith("\x89PNG"));
  }
}

}  // namespace
}  // namespace swellgrid
