// What an export does when its inputs, its projects' places or swellgrid itself have changed.

#include <algorithm>
#include <filesystem>
#include <functional>

#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "core/base/json.h"
#include "core/ledger/plan.h"
#include "core/ledger/publisher.h"
#include "core/ledger/record.h"
#include "tests/export/pretend_export.h"
#include "tests/support/export_tree.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class AFinishedExport : public testing::Test {
 protected:
  AFinishedExport() {
    // As two jobs, of which a test can age one.
    for (const char* only : {"baseline", "baseline,speed,project"}) {
      request_.set_only(only);
      EXPECT_EQ(RunErrors(), "");
    }
  }

  std::string RunErrors() { return ErrorsOf(Export(files_, request_)); }
  v1::EventPlan Planned() { return Must(Admit(files_, request_)).projects(0).events(0); }
  v1::EventOutcome Ran() { return Must(Export(files_, request_)).projects(0).events(0); }

  void ChangeRecord(const std::function<void(v1::EventRecord&)>& change) {
    v1::EventRecord record = Must(ReadEventRecord(files_, event_));
    change(record);
    fs::remove(event_ / kEventRecordName);
    Must(WriteRecord(files_, record, event_ / kEventRecordName, false));
  }

  // As if a release older than every edition had made the metrics, and had found other numbers.
  void AgeTheMetrics() {
    ChangeRecord([](v1::EventRecord& record) {
      record.mutable_jobs(1)->clear_release();
      for (v1::RecordedFile& file : *record.mutable_files()) {
        if (file.written().output() == v1::OUTPUT_SPEED) file.mutable_written()->set_checksum(1);
      }
    });
  }

  void ChangeProject(const std::string& entry, const std::function<void(std::string&)>& change) {
    ZipEntries entries = EntriesOf(recording_.project);
    change(entries.at(entry));
    PutFile(recording_.project, ZipOf(entries));
  }

  // Gives the frames other pixels, and keeps their names, sizes and times.
  void SwapFrames() {
    const DemoRecording other = TinyRecording(scratch_ / "other", 2);
    for (const fs::directory_entry& frame : fs::directory_iterator(recording_.stack)) {
      const auto written = fs::last_write_time(frame.path());
      PutFile(frame.path(), ContentsOf(other.stack / frame.path().filename()));
      fs::last_write_time(frame.path(), written);
    }
    request_.set_trust_stack(true);
  }

  FileSystem& files_ = LocalFileSystem();
  const Scratch scratch_;
  const DemoRecording recording_ = TinyRecording(scratch_ / "in");
  const Path out_ = scratch_ / "out";
  const Path event_ = out_ / "SD 1";
  v1::Request request_ = RequestFor(recording_.project, out_);
};

TEST_F(AFinishedExport, HasOnlyItsOutdatedOutputsMadeAgainWhateverOnlySays) {
  AgeTheMetrics();
  request_.set_only("baseline");
  EXPECT_THAT(Planned().job().outputs(), ElementsAre(v1::OUTPUT_SPEED, v1::OUTPUT_PROJECT));
  const v1::EventOutcome event = Ran();
  EXPECT_EQ(event.state(), v1::EventOutcome::STATE_DONE);
  EXPECT_THAT(event.notices(), Contains(AllOf(HasSubstr("made again"), HasSubstr(": speed, project"))));
  EXPECT_FALSE(Planned().has_job());
}

TEST_F(AFinishedExport, TakesNoFigureFromAJobThatALaterOneMeasuredAgain) {
  ChangeRecord([](v1::EventRecord& record) {
    record.mutable_jobs(0)->mutable_result()->mutable_figures()->set_wave_speed_mm_per_min(30);
  });
  AgeTheMetrics();
  EXPECT_FALSE(Ran().figures().has_wave_speed_mm_per_min());
}

TEST_F(AFinishedExport, KeepsAnEditedFileOfAnOutdatedOutputAndSaysSoUntilItIsMovedAway) {
  AgeTheMetrics();
  PutFile(event_ / "metrics/speed.csv", "mine");
  const auto says_so = Contains(AllOf(HasSubstr("metrics/speed.csv"), HasSubstr("out of date")));
  for (const auto state : {v1::EventOutcome::STATE_DONE, v1::EventOutcome::STATE_UP_TO_DATE}) {
    const v1::EventOutcome event = Ran();
    EXPECT_EQ(event.state(), state);
    EXPECT_THAT(event.notices(), says_so);
    EXPECT_EQ(ContentsOf(event_ / "metrics/speed.csv"), "mine");
  }
  fs::remove(event_ / "metrics/speed.csv");
  EXPECT_THAT(Ran().notices(), Not(says_so));
  EXPECT_THAT(ContentsOf(event_ / "metrics/speed.csv"), HasSubstr(" fps"));
}

TEST_F(AFinishedExport, IsStaleForOtherFramesOfTheSameNamesSizesAndTimes) {
  SwapFrames();
  EXPECT_THAT(Planned().outcome().error(), testing::StartsWith("the frames changed since"));
  request_.set_overwrite(true);
  EXPECT_THAT(Planned().replaced(), Contains(v1::OUTPUT_BASELINE));
}

TEST_F(AFinishedExport, WithNoSampleOfItsFramesIsUpToDateAndTakesOneFromItsNextJob) {
  ChangeRecord([](v1::EventRecord& record) {
    for (v1::RecordedJob& job : *record.mutable_jobs()) job.mutable_pins()->clear_inputs();
  });
  EXPECT_FALSE(Planned().has_job());
  request_.set_only("area");
  ASSERT_EQ(RunErrors(), "");
  SwapFrames();
  request_.set_only("baseline");
  EXPECT_THAT(Planned().outcome().error(), AllOf(HasSubstr("the frames changed"), HasSubstr("(baseline)")));
}

TEST_F(AFinishedExport, ThatIsStaleSaysWhatChanged) {
  request_.mutable_settings()->set_fps(2);
  EXPECT_THAT(RunErrors(), testing::StartsWith("the frame rate changed since"));
  request_.mutable_settings()->clear_fps();
  ChangeProject("manifest.json", [](std::string& text) {
    Json manifest = Json::parse(text);
    manifest["metadata"]["global_metrics_defaults"]["roi_points"] = {{1, 1}, {9, 1}, {9, 9}};
    manifest["metadata"]["global_metrics_defaults"].erase("roi_mask_ref");
    text = manifest.dump();
  });
  EXPECT_THAT(RunErrors(), testing::StartsWith("the ROI changed since"));
  const auto masks_of = [&](int wave) { return "events/" + recording_.waves[wave].event_id + "/masks.npz"; };
  ChangeProject(masks_of(0),
                [&](std::string& masks) { masks = EntriesOf(recording_.project).at(masks_of(1)); });
  EXPECT_THAT(RunErrors(), testing::StartsWith("the masks and the ROI changed since"));
  EXPECT_THAT(ContentsOf(out_ / "events_manifest.json"), HasSubstr("the masks and the ROI changed"));
}

TEST_F(AFinishedExport, FailsIfResultsAreDeletedBeforeItIsAssembled) {
  v1::Claim claim;
  claim.set_owner("a");
  for (const Path& deleted : {event_, event_ / "metrics"}) {
    const v1::ProjectPlan plan = Must(Admit(files_, request_)).projects(0);
    Must(ClaimExport(files_, plan, claim));
    fs::remove_all(deleted);
    const v1::ProjectOutcome outcome = Assemble(files_, plan, claim, OutcomeOf(plan));
    Must(ReleaseClaim(files_, plan, claim));
    EXPECT_THAT(outcome.error(), HasSubstr("1 of its events were deleted during the run"));
    EXPECT_EQ(outcome.events(0).state(), v1::EventOutcome::STATE_FAILED);
    EXPECT_EQ(outcome.events(1).state(), v1::EventOutcome::STATE_UP_TO_DATE);
    EXPECT_EQ(RunErrors(), "");
    EXPECT_TRUE(fs::exists(event_ / "metrics/speed.csv"));
  }
}

TEST_F(AFinishedExport, FailsIfAProjectsExportIsDeletedBeforeTheCohortIsAssembled) {
  v1::Request request = RequestFor(scratch_ / "in", scratch_ / "season");
  request.set_only("speed,report");
  const v1::Outcome done = Must(Export(files_, request));
  const v1::Plan plan = Must(Admit(files_, request));
  fs::remove_all(scratch_ / "season/recording");
  v1::Claim claim;
  claim.set_owner("a");
  EXPECT_THAT(AssembleCohort(files_, plan, claim, done).error(), HasSubstr("recording.swell were deleted"));
  EXPECT_THAT(ContentsOf(scratch_ / "season/cohort.csv"), HasSubstr("failed"));
}

}  // namespace
}  // namespace swellgrid
