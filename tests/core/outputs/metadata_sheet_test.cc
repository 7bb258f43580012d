#include "core/cohort/metadata_sheet.h"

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

TEST(MetadataSheet, RowsThatMatchNothingAreNamedByLine) {
  EXPECT_THAT(Must(Joined("project,event,note\nm1/run,,\"two\nlines\"\nun,,x\nm1/run,SD 9,x\n")).notices[0],
              HasSubstr(R"(line 4 ("un"), line 5 ("m1/run", event "SD 9"))"));
}

TEST(MetadataSheet, WhatCouldBeMisreadIsRefused) {
  EXPECT_THAT(ErrorOf(Joined("project,animal\nrun,1\n")),
              AllOf(HasSubstr("line 2"), HasSubstr("several projects")));
  EXPECT_THAT(ErrorOf(Joined("project,animal\nm1/run,1\nM1/Run.swell,2\n")), HasSubstr("lines 2 and 3"));
  EXPECT_THAT(ErrorOf(Joined("project,dose,group\nm1/run,0,5,a\n")), HasSubstr("line 2 has more cells"));
  EXPECT_THAT(ErrorOf(Joined("project,note\nm1/run,\"open\nm2/run,x\n")),
              HasSubstr("line 2 opens a quotation mark"));
  EXPECT_THAT(ErrorOf(Joined("project,dose\nm1/run,5 \xB5M\n")), HasSubstr("line 2 is not UTF-8"));
  EXPECT_THAT(ErrorOf(Joined("animal,group\n1,a\n")), HasSubstr("a column named \"project\""));
  EXPECT_THAT(ErrorOf(Joined("PK\3\4")), HasSubstr("workbook"));
  EXPECT_FALSE(Joined("").ok());
}

}  // namespace
}  // namespace swellgrid
