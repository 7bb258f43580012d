// What a lab meets when it runs this release over an export that an earlier one made.
//
// released/0.1.0.zip holds a project, its frames, and what release 0.1.0 made of them with
//   run slice.swell -o export --only baseline,masks,project,report --metadata animals.csv
// and 0.1.0-trace.zip adds a made-up trace that was stopped after 3 s of a constant 7, with the result of
//   run slice.swell -o traced --only trace --trace stopped.h5
// released/0.2.0.zip holds the same inputs, and what release 0.2.0 made of them with
//   run slice.swell -o export --metadata animals.csv --stack frames --trace stopped.h5
//   run slice.swell -o desktop --layout desktop --stack frames --only masks,speed,area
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

using ::testing::Contains;
using ::testing::IsSupersetOf;

class AnEarlierExport : public testing::Test {
 protected:
  void Unpack(const Path& archive) const {
    constexpr timespec kWhenRecorded[] = {{1'000'000'000, 0}, {1'000'000'000, 0}};
    for (const auto& [name, contents] : EntriesOf(SWELLGRID_RELEASED / archive)) {
      if (name.ends_with('/')) continue;
      PutFile(lab_ / name, contents);
      const bool is_input = name.starts_with("frames/") || !Path(name).has_parent_path();
      if (is_input) utimensat(AT_FDCWD, (lab_ / name).c_str(), kWhenRecorded, 0);
    }
  }

  Ended InTheLab(Arguments command, const Arguments& options = {}) const {
    command.insert(command.end(), options.begin(), options.end());
    return Swellgrid(command, {.working_folder = lab_.path()});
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
};

// That release gave wrong numbers for some inputs, and its records cannot tell for which.
class AnExportOfTheFirstRelease : public AnEarlierExport {
 protected:
  AnExportOfTheFirstRelease() {
    Unpack("0.1.0.zip");
    released_ = VisibleFiles(out_ / "SD 1");
  }

  Ended Export(const Arguments& options = {}) const {
    return InTheLab({"run", "slice.swell", "-o", "export", "--only", "baseline,masks,project,report"},
                    options);
  }

  Tree released_;
};

TEST_F(AnExportOfTheFirstRelease, IsMadeAgainOnceByAnOrdinaryRun) {
  const Ended ended = Export();
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, AllOf(HasSubstr("1 event done"), HasSubstr("made again")));
  EXPECT_EQ(Event(0)["state"], "current");
  EXPECT_EQ(Event(0)["peak_area_px"], 68);
  EXPECT_EQ(Event(0)["swellgrid_version"], Version());
  // The animal is from the sheet that only the record has.
  EXPECT_THAT(Cohort(), AllOf(HasSubstr("SD 1,e1,m14,current,"), HasSubstr(",0.17,")));
  ExpectTheDrawnAreas(out_ / "slice.swell");
  EXPECT_THAT(Export().out, AllOf(HasSubstr("0 events done, 1 up to date"), Not(HasSubstr("made again"))));
}

TEST_F(AnExportOfTheFirstRelease, HasAProjectThatGivesTheSameAreasAgain) {
  // It names its stack by the path at which it was made.
  ASSERT_THAT(Swellgrid({"run", out_ / "slice.swell", "-o", lab_ / "again", "--stack", lab_ / "frames"}),
              EndsWithStatus(0));
  ExpectTheDrawnAreas(lab_ / "again/slice.swell");
}

TEST_F(AnExportOfTheFirstRelease, ShowsNoNumberOfAnEventThatTheRunLeavesOut) {
  ZipEntries entries = EntriesOf(lab_ / "slice.swell");
  Json events = Json::parse(entries["events.json"]);
  events.push_back({{"event_id", "e2"}, {"label", "SD 2"}, {"global_start_idx", 9}, {"global_end_idx", 11}});
  entries["events.json"] = events.dump();
  PutFile(lab_ / "slice.swell", ZipOf(entries));
  PutFile(lab_ / "groups.csv", "project,group\nslice,drug\n");

  ASSERT_THAT(Export({"--metadata", "groups.csv", "--event", "SD 2"}), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(out_ / "SD 1"), released_), IsEmpty());
  EXPECT_EQ(Event(0)["state"], "stale");
  EXPECT_THAT(Event(0)["cause"].get<std::string>(), HasSubstr("run it again"));
  EXPECT_THAT(Cohort(), AllOf(HasSubstr("SD 1,e1,drug,stale,"), HasSubstr("SD 2,e2,drug,current,"),
                              Not(HasSubstr(",0.17,"))));
}

TEST_F(AnExportOfTheFirstRelease, IsStaleOnceItsInputsChange) {
  EXPECT_THAT(Export({"--fps", "3"}), EndsWithStatus(1));
  EXPECT_EQ(Event(0)["state"], "stale");
  EXPECT_THAT(Cohort(), Not(HasSubstr(",0.17,")));
  EXPECT_THAT(Differences(VisibleFiles(out_ / "SD 1"), released_), IsEmpty());
}

TEST_F(AnExportOfTheFirstRelease, KeepsWhatWasEdited) {
  PutFile(out_ / "SD 1/event_summary.md", "my notes\n");
  const Ended ended = Export();
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, HasSubstr("event_summary.md"));
  EXPECT_EQ(ContentsOf(out_ / "SD 1/event_summary.md"), "my notes\n");
  ExpectTheDrawnAreas(out_ / "slice.swell");
}

TEST_F(AnExportOfTheFirstRelease, HasItsTraceTableCorrectedWhateverOnlySays) {
  Unpack("0.1.0-trace.zip");
  ASSERT_THAT(ContentsOf(lab_ / "traced/trace_data.csv"), HasSubstr("\n6,3,0,0,"));
  const Ended ended =
      InTheLab({"run", "slice.swell", "-o", "traced", "--trace", "stopped.h5", "--only", "masks"});
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, HasSubstr("trace_data.csv"));
  EXPECT_THAT(ContentsOf(lab_ / "traced/trace_data.csv"),
              AllOf(HasSubstr("\n5,2.5,7,7,"), HasSubstr("\n6,3,,,")));
}

class AnExportOfTheSecondRelease : public AnEarlierExport {
 protected:
  AnExportOfTheSecondRelease() { Unpack("0.2.0.zip"); }

  Ended Export(const std::string& command, const Arguments& options = {}) const {
    return InTheLab({command, "slice.swell", "-o", "export", "--stack", "frames", "--trace", "stopped.h5"},
                    options);
  }
};

TEST_F(AnExportOfTheSecondRelease, KeepsItsImagesAndIsCurrentAfterAnOrdinaryRun) {
  const Json planned = Json::parse(Export("check", {"--json"}).out)["projects"][0]["events"][0];
  EXPECT_THAT(planned["skip"].get<std::vector<std::string>>(),
              IsSupersetOf({"baseline", "frames", "analysis", "masks", "overlays"}));
  ASSERT_THAT(Export("run"), EndsWithStatus(0));
  EXPECT_EQ(Event(0)["state"], "current");
  EXPECT_THAT(Event(0)["outputs"].get<std::vector<std::string>>(), Contains("frames"));
  EXPECT_THAT(Cohort(), AllOf(HasSubstr("SD 1,e1,m14,current,"), HasSubstr(",0.17,")));
  ExpectTheDrawnAreas(out_ / "slice.swell");
  EXPECT_THAT(Export("run").out, AllOf(HasSubstr("1 up to date"), Not(HasSubstr("made again"))));
}

TEST_F(AnExportOfTheSecondRelease, InTheDesktopLayoutIsUpToDate) {
  const Tree released = VisibleFiles(lab_ / "desktop/SD 1");
  const Ended ended = InTheLab({"run", "slice.swell", "-o", "desktop", "--layout", "desktop", "--stack",
                                "frames", "--only", "masks,speed,area"});
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, HasSubstr("0 events done, 1 up to date"));
  EXPECT_THAT(Differences(VisibleFiles(lab_ / "desktop/SD 1"), released), IsEmpty());
}

TEST_F(AnExportOfTheSecondRelease, IsStaleOnceItsInputsChange) {
  const Ended ended = Export("run", {"--px-per-mm", "3"});
  EXPECT_THAT(ended, EndsWithStatus(1));
  EXPECT_THAT(ended.err, HasSubstr("calibration"));
}

}  // namespace
}  // namespace swellgrid
