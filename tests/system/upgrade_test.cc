// What a lab meets when it runs this release over an export that an earlier one made.
//
// released/0.1.0.zip holds a project, its frames, and what release 0.1.0 made of them with
//   run slice.swell -o export --only baseline,masks,project,report --metadata animals.csv
// and 0.1.0-trace.zip adds a made-up trace that was stopped after 3 s of a constant 7, with the result of
//   run slice.swell -o traced --only trace --trace stopped.h5
// They are never made again: if these tests fail, so would the labs' exports.

#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/json.h"
#include "core/base/version.h"
#include "tests/support/export_tree.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/process.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class AnExportOfTheFirstRelease : public testing::Test {
 protected:
  AnExportOfTheFirstRelease() {
    Unpack("0.1.0.zip", "export/");
    released_ = VisibleFiles(out_ / "SD 1");
  }

  void Unpack(const Path& archive, std::string_view export_folder) const {
    constexpr timespec kWhenRecorded[] = {{1'000'000'000, 0}, {1'000'000'000, 0}};
    for (const auto& [name, contents] : EntriesOf(SWELLGRID_RELEASED / archive)) {
      PutFile(lab_ / name, contents);
      if (!name.starts_with(export_folder)) utimensat(AT_FDCWD, (lab_ / name).c_str(), kWhenRecorded, 0);
    }
  }

  Ended Export(Arguments options = {}) const {
    options.insert(options.begin(),
                   {"run", "slice.swell", "-o", "export", "--only", "baseline,masks,project,report"});
    return Swellgrid(options, {.working_folder = lab_.path()});
  }

  Json Event(int index) const {
    return Json::parse(ContentsOf(out_ / "events_manifest.json"))["events"][index];
  }
  std::string Cohort() const { return ContentsOf(out_ / "cohort.csv"); }

  // The masks are 6 rows of 3, 6, 9 and 12 pixels; 2 are painted on the first, and 4 cut from the last.
  static void ExpectTheDrawnAreas(const Path& project) {
    EXPECT_THAT(EntriesOf(project).at("results/SD 1/frame_metrics.csv"),
                AllOf(HasSubstr("\n5,2.5,20,0.05"), HasSubstr("\n6,3,36,"), HasSubstr("\n7,3.5,54,"),
                      HasSubstr("\n8,4,68,0.17")));
  }

  const Scratch lab_;
  const Path out_ = lab_ / "export";
  Tree released_;
};

TEST_F(AnExportOfTheFirstRelease, IsUpToDateAndCreditedToIt) {
  const Ended ended = Export();
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out,
              AllOf(HasSubstr("0 events done, 1 up to date"), HasSubstr("that swellgrid 0.1.0 made")));
  EXPECT_THAT(Differences(VisibleFiles(out_ / "SD 1"), released_), IsEmpty());
  EXPECT_EQ(Event(0)["state"], "current");
  EXPECT_EQ(Event(0)["peak_area_px"], 68);
  EXPECT_EQ(Event(0)["swellgrid_version"], "0.1.0");
  EXPECT_THAT(Event(0)["stage_seconds"], Not(IsEmpty()));
  // The table is rebuilt, as the project has moved. The animal is from the sheet that only the record has.
  EXPECT_THAT(Cohort(),
              AllOf(HasSubstr("SD 1,e1,m14,current,"), HasSubstr(",0.17,"), HasSubstr(",0.1.0\r\n")));
  EXPECT_THAT(ContentsOf(out_ / "report.html"), HasSubstr("measured with swellgrid 0.1.0 (n = 1 event)"));
  ExpectTheDrawnAreas(out_ / "slice.swell");
}

TEST_F(AnExportOfTheFirstRelease, HasAProjectThatGivesTheSameAreasAgain) {
  // It names its stack by the path at which it was made.
  ASSERT_THAT(Swellgrid({"run", out_ / "slice.swell", "-o", lab_ / "again", "--stack", lab_ / "frames"}),
              EndsWithStatus(0));
  ExpectTheDrawnAreas(lab_ / "again/slice.swell");
}

TEST_F(AnExportOfTheFirstRelease, TakesANewEventAndANewSheet) {
  ZipEntries entries = EntriesOf(lab_ / "slice.swell");
  Json events = Json::parse(entries["events.json"]);
  events.push_back({{"event_id", "e2"}, {"label", "SD 2"}, {"global_start_idx", 9}, {"global_end_idx", 11}});
  entries["events.json"] = events.dump();
  PutFile(lab_ / "slice.swell", ZipOf(entries));
  PutFile(lab_ / "groups.csv", "project,group\nslice,drug\n");

  const Ended ended = Export({"--metadata", "groups.csv"});
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, HasSubstr("1 event done, 1 up to date"));
  EXPECT_THAT(Differences(VisibleFiles(out_ / "SD 1"), released_), IsEmpty());
  EXPECT_EQ(Event(0)["swellgrid_version"], "0.1.0");
  EXPECT_EQ(Event(1)["swellgrid_version"], Version());
  EXPECT_THAT(Cohort(), AllOf(HasSubstr("SD 1,e1,drug,current,"), HasSubstr("SD 2,e2,drug,current,")));
}

TEST_F(AnExportOfTheFirstRelease, IsStaleOnceItsInputsChange) {
  EXPECT_THAT(Export({"--fps", "3"}), EndsWithStatus(1));
  EXPECT_EQ(Event(0)["state"], "stale");
  EXPECT_THAT(Cohort(), Not(HasSubstr(",0.17,")));
  EXPECT_THAT(Differences(VisibleFiles(out_ / "SD 1"), released_), IsEmpty());
}

TEST_F(AnExportOfTheFirstRelease, IsMadeAgainOnceByOverwriteButKeepsWhatWasEdited) {
  PutFile(out_ / "SD 1/event_summary.md", "my notes\n");
  const Ended renewed = Export({"--overwrite"});
  ASSERT_THAT(renewed, EndsWithStatus(0));
  EXPECT_THAT(renewed.out, AllOf(HasSubstr("1 event done"), Not(HasSubstr("are kept"))));
  EXPECT_EQ(Event(0)["swellgrid_version"], Version());
  EXPECT_EQ(ContentsOf(out_ / "SD 1/event_summary.md"), "my notes\n");
  ExpectTheDrawnAreas(out_ / "slice.swell");
  EXPECT_THAT(Export({"--overwrite"}).out, AllOf(HasSubstr("1 up to date"), Not(HasSubstr("are kept"))));
}

TEST_F(AnExportOfTheFirstRelease, HasItsTraceTableCorrectedByOverwriteEvenAfterItsEvents) {
  Unpack("0.1.0-trace.zip", "traced/");
  const auto overwrite = [&](const std::string& only) {
    EXPECT_THAT(Swellgrid({"run", "slice.swell", "-o", "traced", "--trace", "stopped.h5", "--overwrite",
                           "--only", only},
                          {.working_folder = lab_.path()}),
                EndsWithStatus(0));
    return ContentsOf(lab_ / "traced/trace_data.csv");
  };
  EXPECT_THAT(overwrite("masks"), HasSubstr("\n6,3,0,0,"));
  EXPECT_THAT(overwrite("trace"), AllOf(HasSubstr("\n5,2.5,7,7,"), HasSubstr("\n6,3,,,")));
}

}  // namespace
}  // namespace swellgrid
