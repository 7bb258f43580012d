#include "core/cohort/sheet/metadata_sheet.h"

#include "core/cohort/sheet/metadata_join.h"
#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/zip_writer.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

absl::StatusOr<JoinedMetadata> Joined(std::string_view bytes) {
  const std::vector<ProjectNames> projects = {{"/lab/m1/Run.swell", {{"e1", "SD 1"}, {"e2", "SD 2"}}},
                                              {"/lab/m2/run.swell", {{"e1", "SD 1"}}},
                                              {"/lab/Cafe\u0301.v2.sdproj", {{"e1", "SD 1"}}}};
  SG_ASSIGN_OR_RETURN(const MetadataSheet sheet, ReadMetadataSheet(bytes));
  return Join(sheet, projects);
}

std::string Utf16(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

TEST(MetadataSheet, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& bytes : {
           std::string("project,animal,dose\nm1/run,\"a,1\",5 µM\n"),
           std::string("\uFEFFPROJECT;Animal;Dose\r\nM1\\RUN.SWELL;a,1;5 µM"),
           std::string("sep=;\rProject notes, 2026\r;;\r\r Dose ; Project name ;animal;;\r;;\r5 µM\u00A0; "
                       "/lab/m1/Run.swell ; \"a,1\" ;;\r"),
           std::string("Project\n\nproject,animal,dose\nproject,animal,dose\nm1/run, \"a,1\",5 µM\n"),
           Utf16(u"\uFEFFproject\tanimal\tdose\r\nm1/run\ta,1\t5 µM\r\n"),
       }) {
    SCOPED_TRACE(bytes);
    const JoinedMetadata joined = Must(Joined(bytes));
    EXPECT_THAT(joined.columns, testing::UnorderedElementsAre("animal", "dose"));
    const size_t animal = joined.columns[0] == "animal" ? 0 : 1;
    EXPECT_EQ(joined.projects[0].event_values[1][animal], "a,1");
    EXPECT_EQ(joined.projects[0].event_values[1][1 - animal], "5 µM");
    EXPECT_THAT(joined.notices, ElementsAre(AllOf(HasSubstr("no row for"), HasSubstr("m2/run.swell"))));
  }
}

TEST(MetadataSheet, ReadsUtf16InEitherByteOrderButNotInPart) {
  std::string bytes = Utf16(u"\uFEFFproject\tanimal\nm1/run\t波🐁");
  EXPECT_THAT(Must(Joined(bytes)).projects[0].values, ElementsAre("波🐁"));
  for (size_t at = 0; at < bytes.size(); at += 2) std::swap(bytes[at], bytes[at + 1]);
  EXPECT_THAT(Must(Joined(bytes)).projects[0].values, ElementsAre("波🐁"));
  for (const size_t cut : {1, 2, 3})
    EXPECT_THAT(ErrorOf(Joined(bytes.substr(0, bytes.size() - cut))), HasSubstr("line 2 is not"));
}

TEST(MetadataSheet, ShortRowsUnderAWideHeaderCountAsWhole) {
  std::string sheet = "project";
  for (int column = 1; column < 1000; ++column) sheet += ",c";
  for (int row = 0; row < 4000; ++row) sheet += "\nx";
  EXPECT_THAT(ErrorOf(Joined(sheet)), HasSubstr("limit of 4000000 cells"));
}

TEST(MetadataSheet, EventRowGoesBeforeItsProjectsRow) {
  const JoinedMetadata joined = Must(
      Joined("project,Event,pH,K (mM)\nm1/run,sd\u00A0 2,,15\nm1/run,,7.4,3\nm2/run,E1,7,\nCAFÉ.v2,,6,\n"));
  EXPECT_THAT(joined.columns, ElementsAre("pH", "K (mM)"));
  EXPECT_THAT(joined.projects[0].event_values,
              ElementsAre(ElementsAre("7.4", "3"), ElementsAre("7.4", "15")));
  EXPECT_THAT(joined.projects[1].event_values[0], ElementsAre("7", ""));
  EXPECT_THAT(joined.projects[2].event_values[0], ElementsAre("6", ""));
  EXPECT_THAT(joined.notices, IsEmpty());
}

TEST(MetadataSheet, LabelIsAnOrdinaryColumnUnlessItNamesEvents) {
  const JoinedMetadata dyes = Must(Joined("project,Label,group\nm1/run,GCaMP6,a\nm2/run,none,b\n"));
  EXPECT_THAT(dyes.columns, ElementsAre("group", "label"));
  EXPECT_THAT(dyes.projects[0].event_values[1], ElementsAre("a", "GCaMP6"));
  EXPECT_THAT(Must(Joined("project,label,group\nm1/run,e2,a\n")).projects[0].event_values,
              ElementsAre(ElementsAre(""), ElementsAre("a")));
  EXPECT_THAT(Must(Joined("project,label,exclude\nm1/run,SD 9,bubble\n")).projects[0].values,
              ElementsAre(""));
}

TEST(MetadataSheet, RowsThatMatchNothingAreNamedByLine) {
  EXPECT_THAT(Must(Joined("project,event,note\nm1/run,,\"two\nlines\"\nun,,x\nm1/run,SD 9,x\n")).notices[0],
              HasSubstr(R"(line 4 ("un"), line 5 ("m1/run", event "SD 9"))"));
}

TEST(MetadataSheet, WhatCouldBeMisreadIsRefused) {
  EXPECT_THAT(ErrorOf(Joined("project,animal\nrun,x\n")),
              AllOf(HasSubstr("line 2"), HasSubstr("several projects")));
  EXPECT_THAT(ErrorOf(Joined("project,animal\nm1/run,1\nM1/Run.swell,2\n")), HasSubstr("line 2 and line 3"));
  EXPECT_THAT(ErrorOf(Joined("project,dose,group\nm1/run,0,5,a\n")), HasSubstr("line 2 has more cells"));
  EXPECT_THAT(ErrorOf(Joined("project,note\nm1/run,\"open\nm2/run,x\n")),
              HasSubstr("line 2 opens a quotation mark"));
  EXPECT_THAT(ErrorOf(Joined("project,dose\nm1/run,5 \xB5M\n")), HasSubstr("line 2 is not UTF-8"));
  EXPECT_THAT(ErrorOf(Joined("cage,group\n1,a\n")), HasSubstr("a column named \"project\""));
  EXPECT_THAT(ErrorOf(Joined("PK\3\4")), HasSubstr("workbook"));
  EXPECT_THAT(ErrorOf(Joined("\xD0\xCF\x11\xE0")), HasSubstr(".xlsx"));
  EXPECT_THAT(ErrorOf(Joined("project,animal\nother,1\n")),
              AllOf(HasSubstr("matches no project"), HasSubstr("m1/Run.swell")));
  EXPECT_FALSE(Joined("").ok());
}

// The sheet's last column for each of these projects, or the error.
std::vector<std::string> LastColumn(std::string_view bytes, const std::vector<std::string>& paths,
                                    const std::string& sheet_path = "/home/sheet.csv") {
  std::vector<ProjectNames> projects;
  projects.reserve(paths.size());
  for (const std::string& path : paths) projects.push_back({path});
  MetadataSheet sheet = Must(ReadMetadataSheet(bytes));
  sheet.path = sheet_path;
  const absl::StatusOr<JoinedMetadata> joined = Join(sheet, projects);
  if (!joined.ok()) return {Message(joined.status())};
  std::vector<std::string> values;
  for (const JoinedMetadata::Project& project : joined->projects) values.push_back(project.values.back());
  return values;
}

std::vector<std::string> TwoDays() {
  return {"/lab/2026-03-02/slice1/project.swell", "/lab/2026-03-02/slice10/project.swell",
          "/lab/2026-03-13/slice1/project.swell"};
}

TEST(MetadataSheet, NamesAProjectByItsFolderOrByColumnsThatFitItsPath) {
  for (const char* sheet : {
           "recording,note\n2026-03-02\\slice1,a\n2026-03-02/slice10/"
           ",b\n..\\2026-03-13\\slice1\\project.tif,c\n",
           "file,note\nD:\\SD\\2026-03-02\\slice1,a\nD:\\SD\\2026-03-02\\slice10,b\nD:\\SD\\2026-03-"
           "13\\slice1,c\n",
           "date,slice,note\n2026-03-02,1,a\n2026-03-02,10,b\n2026-03-13,1,c\n2026-03-14,1,d\n",
           "Datum;Schnitt;note\n02.03.2026;Slice 01;a\n02.03.2026;Slice 10;b\n13.03.2026;Slice 01;c\n",
           "date,slice,note\n2-Mar-26,1.0,a\n\"March 2, 2026\",10.0,b\n13 Mar 2026,1.0,c\n",
           "date,slice,note\n3/2/26,1,a\n3/2/26,10,b\n3/13/26,1,c\n",
           "born,date,project,note\n2025-12-01,20260302,slice1,a\n2025-12-01,20260302,slice10,b\n2025-12-09,"
           "20260313,slice1,c\n",
           "project,date,slice,note\nSD,2026-03-02,1,a\nSD,2026-03-02,10,b\nSD,2026-03-13,1,c\n",
           "Project:,SD study\ndate,slice,note\n2026-03-02,1,a\n2026-03-02,10,b\n2026-03-13,1,c\n",
       }) {
    EXPECT_THAT(LastColumn(sheet, TwoDays()), ElementsAre("a", "b", "c")) << sheet;
  }
  EXPECT_THAT(LastColumn("mouse,slice,note\n14,1,a\n14,2,b\n1,1,c\n",
                         {"/m14s1.swell", "/m14s2.swell", "/m1s1.ome.tif"}),
              ElementsAre("a", "b", "c"));
}

TEST(MetadataSheet, RowOfAnotherDayDoesNotMatchByItsSliceAlone) {
  EXPECT_THAT(LastColumn("date,slice,note\n2026-03-02,2,a\n2026-03-13,1,c\n", TwoDays()),
              ElementsAre("", "", "c"));
  EXPECT_THAT(LastColumn("date,slice,note\n2026-04-01,10,a\n", TwoDays()),
              ElementsAre(HasSubstr("matches no project")));
  EXPECT_THAT(LastColumn("file,note\nD:\\2026-03-02\\slice1,a\nD:\\2026-04-01\\slice10,b\n", TwoDays()),
              ElementsAre("a", "", ""));
  EXPECT_THAT(LastColumn("date,project,note\n2026-03-02,slice1,a\n2026-03-13,slice1,c\n", {TwoDays()[2]}),
              ElementsAre("c"));
}

TEST(MetadataSheet, RowServesSeveralProjectsOnlyIfItNamesTheirFolderOrAnimal) {
  EXPECT_THAT(LastColumn("project,note\n2026-03-02,a\n", TwoDays()), ElementsAre("a", "a", ""));
  EXPECT_THAT(LastColumn("animal,note\nm1,a\nm14,b\n", {"/m1_x.swell", "/m1_y.swell", "/m14_x.swell"}),
              ElementsAre("a", "a", "b"));
  for (const char* sheet : {"project,note\nslice1,a\n", "slice,note\n1,a\n"}) {
    EXPECT_THAT(LastColumn(sheet, TwoDays()),
                ElementsAre(HasSubstr(
                    "several projects (2026-03-02/slice1/project.swell, 2026-03-13/slice1/project.swell)")));
  }
}

TEST(MetadataSheet, RowsMatchTheSameWhereverTheStudyLiesAndHoweverMuchOfItIsRun) {
  struct Study {
    std::string sheet;
    // Their rows have the notes a, b and c.
    std::vector<std::string> paths;
    bool holds_sheet = false;
  };
  const std::vector<Study> studies = {
      {"animal,slice,date,note\nm1,1,2026-03-02,a\nm1,2,2026-03-02,b\nm3,1,2026-03-03,c\n",
       {"m1/slice1.swell", "m1/slice2.swell", "m3/slice1.swell"}},
      {"mouse,slice,note\n1,1,a\n1,2,b\n2,2,c\n",
       {"m1/slice_1.swell", "m1/slice_2.swell", "m2/slice_2.swell"}},
      {"date,slice,animal,group,note\n2026-03-02,1,m1,control,a\n2026-03-02,2,m1,control,b\n2026-03-03,1,m3,"
       "drug,c\n",
       {"2026-03-02/slice1.swell", "2026-03-02/slice2.swell", "2026-03-03/slice1.swell"}},
      {"date,project,animal,note\n2026-03-02,slice1,m1,a\n2026-03-02,slice2,m1,b\n2026-03-03,slice1,m3,c\n",
       {"2026-03-02/slice1/p.swell", "2026-03-02/slice2/p.swell", "2026-03-03/slice1/p.swell"}},
      {"project,note\nm1,a\nm2,b\nm3,c\n", {"m1/p.swell", "m2/p.swell", "m3/p.swell"}},
      {"slice,animal,note\n1,m1,a\n2,m1,b\n3,m3,c\n", {"slice1.swell", "slice2.swell", "slice3.swell"}, true},
      {"mouse,slice,note\n14,1,a\n14,2,b\n3,1,c\n",
       {"14/slice1.swell", "14/slice2.swell", "3/slice1.swell"},
       true},
  };
  for (const Study& study : studies) {
    for (const std::string around :
         {"lab", "m3_pilot", "m3", "slice1", "2026-03-03", "2025-01-01_grant", "control"}) {
      const std::string folder = "/data/" + around + "/season/";
      for (int chosen = 1; chosen < 8; ++chosen) {
        std::vector<std::string> paths, notes;
        for (size_t i = 0; i < 3; ++i) {
          if ((chosen >> i & 1) == 0) continue;
          paths.push_back(folder + study.paths[i]);
          notes.emplace_back(1, "abc"[i]);
        }
        EXPECT_EQ(LastColumn(study.sheet, paths, (study.holds_sheet ? folder : "/home/") + "sheet.csv"),
                  notes)
            << testing::PrintToString(paths);
      }
    }
  }
}

TEST(MetadataSheet, AnimalOrDayThatIsRunAloneTakesNoRowOfAnother) {
  const auto none = ElementsAre(HasSubstr("matches no project"));
  EXPECT_THAT(LastColumn("animal,slice,note\nm1,1,a\nm3,2,b\n", {"/lab/m3/slice1.swell"}), none);
  EXPECT_THAT(LastColumn("animal,slice,note\nm1,1,a\nm3,1,b\n", {"/m3_pilot/m9/slice1.swell"}), none);
  EXPECT_THAT(LastColumn("animal,date,note\nm1,2026-03-02,a\n", {"/lab/m3/2026-03-02.swell"}), none);
  const std::string by_day = "animal,date,slice,note\nm1,2026-03-02,1,a\nm3,2026-03-03,1,b\n";
  EXPECT_THAT(LastColumn(by_day, {"/lab/m9/2026-03-02/slice1.swell"}), none);
  EXPECT_THAT(LastColumn(by_day, {"/lab/m3/2026-03-02/slice1.swell"}, "/lab/sheet.csv"), none);
  EXPECT_THAT(LastColumn("mouse,slice,note\n1,1,a\n14,1,b\n", {"/lab/m14/1.swell"}, "/lab/m14/sheet.csv"),
              ElementsAre("b"));
}

TEST(MetadataSheet, DatesThatFitInEitherOrderAreRefused) {
  EXPECT_THAT(LastColumn("date,note\n02/03/2026,a\n", {"/2026-02-03.swell", "/2026-03-02.swell"}),
              ElementsAre(HasSubstr("the day or the month")));
}

TEST(MetadataSheet, ProjectWithNoPathMatchesNoRowAndIsInNoNotice) {
  const std::vector<ProjectNames> projects = {{}, {"/a.swell"}};
  const JoinedMetadata joined = Must(Join(Must(ReadMetadataSheet("project,note\na,x\n")), projects));
  EXPECT_THAT(joined.projects[0].values, ElementsAre(""));
  EXPECT_THAT(joined.notices, IsEmpty());
}

TEST(MetadataSheet, ColumnOfNumbersGetsOneFormButNamesAndDoubtfulNumbersStay) {
  const MetadataSheet sheet =
      Must(ReadMetadataSheet("project;dose;group;animal;cells;tag\na;0,025;3.0;1.10;1,250;007\nb;1,250;3;1.1;"
                             "12;8\nc;n/a;−2;2;7;9.0\n"));
  EXPECT_THAT(sheet.rows[0].values, ElementsAre("0.025", "3", "1.10", "1,250", "007"));
  EXPECT_THAT(sheet.rows[1].values, ElementsAre("1.25", "3", "1.1", "12", "8"));
  EXPECT_THAT(sheet.rows[2].values, ElementsAre("n/a", "-2", "2", "7", "9.0"));
  EXPECT_THAT(sheet.notices, ElementsAre(HasSubstr(R"("cells" stays text)")));
}

// With the worksheets `Notes`, `March`, `April` and a hidden `Old`, which hold this XML.
std::string Workbook(const std::vector<std::string>& worksheets) {
  MemoryFile file;
  ZipWriter zip(file);
  std::string sheets, relations =
                          R"(<Relationship Id="s" Type="x/sharedStrings" Target="sharedStrings.xml"/>)"
                          R"(<Relationship Id="f" Type="x/styles" Target="/xl/styles.xml"/>)";
  for (size_t i = 0; i < worksheets.size(); ++i) {
    sheets +=
        fmt::format(R"(<x:sheet name="{}" r:id="r{}" {}/>)",
                    std::array{"Notes", "March", "April", "Old"}.at(i), i, i == 3 ? R"(state="hidden")" : "");
    relations +=
        fmt::format(R"(<Relationship Id="r{0}" Type="x/worksheet" Target="worksheets/{0}.xml"/>)", i);
    EXPECT_TRUE(
        zip.Add(fmt::format("xl/worksheets/{}.xml", i), "<worksheet>" + worksheets[i] + "</worksheet>").ok());
  }
  for (
      const auto& [name, xml] : std::vector<std::pair<std::string, std::string>>{
          {"xl/workbook.xml", "<x:workbook><x:sheets>" + sheets + "</x:sheets></x:workbook>"},
          {"xl/_rels/workbook.xml.rels", "<Relationships>" + relations + "</Relationships>"},
          {"xl/sharedStrings.xml",
           "<sst><si><t>Project</t></si><si><t>Mouse</t></si><si><t>Born</t></si>"
           "<si><r><t>K</t></r><r><t> </t></r><r><t>(mM)</t></r><rPh><t>kei</t></rPh></si></sst>"},
          {"xl/styles.xml",
           R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/>)"
           R"(<numFmt numFmtId="165" formatCode="0.0 &quot;days&quot;"/></numFmts><cellXfs><xf numFmtId="0"/>)"
           R"(<xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>)"}}) {
    EXPECT_TRUE(zip.Add(name, xml).ok());
  }
  EXPECT_TRUE(zip.Finish().ok());
  return file.contents();
}

std::string WorksheetWith(std::string_view rows, std::string_view after = "") {
  return fmt::format(
      R"(<sheetData><row r="3"><c r="B3" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c>)"
      R"(<c t="s"><v>3</v></c></row>{}</sheetData>{})",
      rows, after);
}

TEST(MetadataSheet, ReadsAWorkbookAsExcelShowsIt) {
  const MetadataSheet sheet = Must(ReadMetadataSheet(Workbook({
      R"(<sheetData><row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>its file</t></is></c></row></sheetData>)",
      WorksheetWith(R"(<row r="4"><c r="B4" t="str"><f>A1</f><v>a &amp; b</v></c><c s="2"><v>7</v></c>)"
                    R"(<c s="1"><v>46083</v></c><c s="3"><v>0.30000000000000004</v></c></row>)"
                    R"(<row r="5"><c r="B5"><v>2</v></c><c r="E5" t="b"><v>1</v></c></row>)",
                    R"(<mergeCells><mergeCell ref="C4:C5"/></mergeCells>)"),
      WorksheetWith(R"(<row r="9"><c r="B9"><v>3</v></c></row>)"),
      WorksheetWith(R"(<row r="4"><c r="B4"><v>4</v></c></row>)"),
  })));
  EXPECT_THAT(sheet.columns, ElementsAre("mouse", "born", "K (mM)"));
  ASSERT_EQ(sheet.rows.size(), 3);
  EXPECT_EQ(sheet.rows[0].project, "a & b");
  EXPECT_THAT(sheet.rows[0].values, ElementsAre("007", "2026-03-02", "0.3"));
  EXPECT_THAT(sheet.rows[1].values, ElementsAre("007", "", "TRUE"));
  EXPECT_EQ(sheet.rows[2].place, R"(row 9 of "April")");
  EXPECT_THAT(sheet.notices, ElementsAre(HasSubstr(R"("Notes" is not read)")));
}

TEST(MetadataSheet, WorkbookThatIsDamagedOrUncalculatedIsRefused) {
  const auto error = [](std::string_view cell) {
    return ErrorOf(ReadMetadataSheet(Workbook({WorksheetWith(fmt::format(R"(<row r="4">{}</row>)", cell))})));
  };
  EXPECT_THAT(error(R"(<c r="B4"><f>1+1</f><v/></c>)"), HasSubstr("B4 has a formula with no saved result"));
  EXPECT_THAT(error(R"(<c r="B4" t="s"><v>4</v></c>)"), HasSubstr("lacks the text of cell B4"));
  EXPECT_THAT(error("<c>"), HasSubstr("damaged"));
}

}  // namespace
}  // namespace swellgrid
