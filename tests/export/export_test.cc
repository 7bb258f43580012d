#include <fstream>

#include "coordinator/admission/admission.h"
#include "coordinator/assembly/assembler.h"
#include "core/base/digest.h"
#include "core/ledger/plan.h"
#include "core/ledger/publisher.h"
#include "core/ledger/record.h"
#include "core/ledger/this_process.h"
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
using ::testing::IsEmpty;
using ::testing::Not;

class AnExport : public testing::Test {
 protected:
  std::string RunErrors() { return ErrorsOf(Export(files_, request_)); }
  v1::ProjectPlan Planned() { return Must(Admit(files_, request_)).projects(0); }
  std::string Refusal() { return ErrorOf(Admit(files_, request_)); }

  void Recalibrate() {
    request_.mutable_settings()->set_fps(2);
    request_.set_overwrite(true);
  }

  // In the manifest, in the order of the events.
  std::vector<std::string> States() {
    std::vector<std::string> states;
    std::ifstream manifest(out_ / "events_manifest.md");
    for (std::string line; std::getline(manifest, line);) {
      if (line.starts_with("- State: ")) states.push_back(line.substr(9));
    }
    return states;
  }

  // As if the machine had been started again since the event's files were written.
  void Reboot(const Path& folder) {
    v1::EventRecord record = Must(ReadEventRecord(files_, folder));
    for (v1::RecordedFile& file : *record.mutable_files()) file.set_unflushed_in(ThisBoot() + 2);
    fs::remove(folder / kEventRecordName);
    Must(WriteRecord(files_, record, folder / kEventRecordName, false));
  }

  std::vector<std::string> ExportNames() {
    const v1::Plan plan = Must(Admit(files_, request_));
    std::vector<std::string> names;
    for (const v1::ProjectPlan& project : plan.projects())
      names.push_back(Path(project.export_path()).lexically_relative(out_).string());
    return names;
  }

  static v1::Claim ClaimBy(const std::string& owner) {
    v1::Claim claim;
    claim.set_owner(owner);
    return claim;
  }

  FileSystem& files_ = LocalFileSystem();
  const Scratch scratch_;
  const DemoRecording recording_ = TinyRecording(scratch_ / "in");
  const Path out_ = scratch_ / "out";
  v1::Request request_ = RequestFor(recording_.project, out_);
};

TEST_F(AnExport, IsNotTouchedByAdmission) {
  EXPECT_TRUE(Planned().events(0).has_job());
  EXPECT_FALSE(fs::exists(out_));
}

TEST_F(AnExport, ThatIsUpToDateKeepsEveryFileAsItIs) {
  ASSERT_EQ(RunErrors(), "");
  const auto manifest = Must(files_.Stat(out_ / "events_manifest.json"));
  const auto project = Must(files_.Stat(out_ / "recording.swell"));
  const v1::Outcome again = Must(Export(files_, request_));
  EXPECT_EQ(again.projects(0).events(1).state(), v1::EventOutcome::STATE_UP_TO_DATE);
  EXPECT_EQ(again.projects(0).events(1).figures().mean_speed_um_per_sec(), 100);
  EXPECT_EQ(Must(files_.Stat(out_ / "events_manifest.json")), manifest);
  EXPECT_EQ(Must(files_.Stat(out_ / "recording.swell")), project);
}

TEST_F(AnExport, GetsBackOnlyTheOutputThatLostAFile) {
  ASSERT_EQ(RunErrors(), "");
  fs::remove(out_ / "SD 2/baseline/0.png");
  EXPECT_FALSE(Planned().events(0).has_job());
  EXPECT_THAT(Planned().events(1).job().outputs(), ElementsAre(v1::OUTPUT_BASELINE));
  EXPECT_EQ(RunErrors(), "");
  EXPECT_EQ(ContentsOf(out_ / "SD 2/baseline/0.png"), "pixels");
  EXPECT_TRUE(fs::exists(out_ / "SD 2/metrics/summary.csv"));
}

TEST_F(AnExport, RemakesAllItsMetricsWhenOneIsAdded) {
  ASSERT_EQ(RunErrors(), "");
  request_.set_only("area");
  EXPECT_THAT(Planned().events(0).job().outputs(),
              ElementsAre(v1::OUTPUT_SPEED, v1::OUTPUT_AREA, v1::OUTPUT_PROJECT));
}

TEST_F(AnExport, ThatIsStaleNeedsOverwriteAndShowsNoOldNumber) {
  ASSERT_EQ(RunErrors(), "");
  const Tree before = VisibleFiles(out_ / "SD 1");
  EXPECT_THAT(ContentsOf(out_ / "events_manifest.json"), HasSubstr("\"mean_speed_um_per_sec\": 100"));
  request_.mutable_settings()->set_fps(2);
  EXPECT_THAT(RunErrors(), AllOf(HasSubstr("--overwrite"), HasSubstr("speed")));
  EXPECT_EQ(VisibleFiles(out_ / "SD 1"), before);
  EXPECT_THAT(States(), ElementsAre("stale", "stale"));
  EXPECT_THAT(ContentsOf(out_ / "events_manifest.json"), Not(HasSubstr("\"mean_speed_um_per_sec\": 100")));
  EXPECT_FALSE(EntriesOf(out_ / "recording.swell").contains("results/SD 1/frame_metrics.csv"));
}

TEST_F(AnExport, LosesOnOverwriteOnlyOurFilesThatNoLongerApply) {
  ASSERT_EQ(RunErrors(), "");
  const auto image = Must(files_.Stat(out_ / "SD 1/baseline/0.png"));
  PutFile(out_ / "SD 2/warnings/mine.txt", "mine");
  Recalibrate();
  request_.set_only("speed");
  ASSERT_EQ(RunErrors(), "");
  EXPECT_FALSE(fs::exists(out_ / "SD 1/warnings"));
  EXPECT_THAT(VisibleFiles(out_ / "SD 2/warnings"), ElementsAre(testing::Pair("mine.txt", "mine")));
  EXPECT_EQ(Must(files_.Stat(out_ / "SD 1/baseline/0.png")), image);
  EXPECT_THAT(EntriesOf(out_ / "recording.swell").at("results/SD 1/frame_metrics.csv"),
              HasSubstr("at 2 fps"));
  EXPECT_THAT(States(), ElementsAre("current", "current"));
}

TEST_F(AnExport, NeverReplacesAnEditedFile) {
  ASSERT_EQ(RunErrors(), "");
  std::string edited = ContentsOf(out_ / "SD 1/metrics/speed.csv");
  edited[0] = '#';
  const auto written = fs::last_write_time(out_ / "SD 1/metrics/speed.csv");
  PutFile(out_ / "SD 1/metrics/speed.csv", edited);
  fs::last_write_time(out_ / "SD 1/metrics/speed.csv", written + std::chrono::seconds(1));
  request_.set_only("speed,area");
  EXPECT_THAT(Planned().events(0).outcome().notices(), Contains(HasSubstr("metrics/speed.csv")));
  EXPECT_EQ(RunErrors(), "");
  EXPECT_EQ(ContentsOf(out_ / "SD 1/metrics/speed.csv"), edited);
  Recalibrate();
  EXPECT_THAT(RunErrors(), HasSubstr("SD 1/metrics/speed.csv was edited"));
  EXPECT_EQ(ContentsOf(out_ / "SD 1/metrics/speed.csv"), edited);
  EXPECT_THAT(States(), ElementsAre("stale", "current"));
  fs::rename(out_ / "SD 1/metrics/speed.csv", out_ / "mine.csv");
  EXPECT_EQ(RunErrors(), "");
}

TEST_F(AnExport, NeverReplacesAProjectThatWasSavedInIt) {
  ASSERT_EQ(RunErrors(), "");
  PutFile(out_ / "recording.swell", "a day's segmenting");
  EXPECT_EQ(RunErrors(), "");
  Recalibrate();
  EXPECT_THAT(RunErrors(), HasSubstr("out/recording.swell was edited"));
  EXPECT_EQ(ContentsOf(out_ / "recording.swell"), "a day's segmenting");
  EXPECT_THAT(States(), ElementsAre("current", "current"));
}

TEST_F(AnExport, NeverReplacesAFileThatIsNotInItsRecordAndRemembersTheFailure) {
  PutFile(out_ / "SD 1/metrics/speed.csv", "mine");
  request_.set_overwrite(true);
  EXPECT_THAT(RunErrors(), HasSubstr("SD 1/metrics/speed.csv is in the way"));
  EXPECT_THAT(VisibleFiles(out_ / "SD 1"), ElementsAre(testing::Pair("metrics/speed.csv", "mine")));
  request_.add_events("SD 2");
  EXPECT_EQ(RunErrors(), "");
  EXPECT_THAT(States(), ElementsAre("failed", "current"));
}

TEST_F(AnExport, WritesNothingThroughALinkInPlaceOfAnEventsFolder) {
  fs::create_directories(scratch_ / "elsewhere");
  fs::create_directories(out_);
  fs::create_directory_symlink(scratch_ / "elsewhere", out_ / "SD 1");
  EXPECT_THAT(RunErrors(), HasSubstr("in the way"));
  EXPECT_TRUE(fs::is_empty(scratch_ / "elsewhere"));
}

TEST_F(AnExport, VerifiesChecksumsAfterAReboot) {
  ASSERT_EQ(RunErrors(), "");
  const Path image = out_ / "SD 1/baseline/0.png";
  const auto written = fs::last_write_time(image);
  PutFile(image, std::string(6, '\0'));
  fs::last_write_time(image, written);
  Reboot(out_ / "SD 1");
  Reboot(out_ / "SD 2");
  EXPECT_FALSE(Planned().events(1).has_job());
  EXPECT_EQ(RunErrors(), "");
  EXPECT_EQ(ContentsOf(image), "pixels");
}

TEST_F(AnExport, RecoversFromAPowerCutThatEmptiedItsRecords) {
  ASSERT_EQ(RunErrors(), "");
  const Tree clean = VisibleFiles(out_);
  for (const char* name :
       {"SD 1/.swellgrid-record", "SD 1/metrics/speed.csv", ".swellgrid/record", "events_manifest.json"})
    PutFile(out_ / name, "");
  EXPECT_EQ(RunErrors(), "");
  EXPECT_THAT(Differences(VisibleFiles(out_), clean), IsEmpty());
}

TEST_F(AnExport, OfALaterReleaseIsRefused) {
  v1::SealedRecord sealed;
  sealed.set_version(kRecordVersion + 1);
  PutFile(out_ / ".swellgrid/record", sealed.SerializeAsString());
  EXPECT_THAT(Refusal(), HasSubstr("a later swellgrid"));
}

TEST_F(AnExport, IsStillUpToDateOnceCopiedOrWhenItsProjectHasMoved) {
  ASSERT_EQ(RunErrors(), "");
  fs::copy(out_, scratch_ / "copy", fs::copy_options::recursive);
  fs::rename(scratch_ / "in", scratch_ / "moved");
  request_ = RequestFor(scratch_ / "moved/recording.swell", scratch_ / "copy");
  EXPECT_EQ(Planned().events(0).outcome().state(), v1::EventOutcome::STATE_UP_TO_DATE);
  EXPECT_EQ(RunErrors(), "");
}

TEST_F(AnExport, OfAnotherProjectOrProgramIsRefusedEvenWithOverwrite) {
  ASSERT_EQ(RunErrors(), "");
  request_ = RequestFor(TinyRecording(scratch_ / "other", 2).project, out_);
  request_.set_overwrite(true);
  EXPECT_THAT(Refusal(), HasSubstr("another project, " + recording_.project.string()));
  fs::remove_all(out_ / ".swellgrid");
  EXPECT_THAT(Refusal(), HasSubstr("no record of"));
}

TEST_F(AnExport, ThatIsOrHoldsAnInputIsRefusedUnderAnyName) {
  request_.set_overwrite(true);
  fs::create_directory_symlink(recording_.stack, scratch_ / "link");
  for (const Path& output : {scratch_.path(), scratch_ / "in", recording_.stack, scratch_ / "link"}) {
    request_.set_output(output.string());
    EXPECT_THAT(Refusal(), HasSubstr("is or holds an input")) << output;
  }
  fs::create_directories(out_ / "deep");
  fs::rename(recording_.stack, out_ / "deep/frames");
  fs::create_directory_symlink(out_ / "deep/frames", recording_.stack);
  request_.set_output(out_.string());
  EXPECT_THAT(Refusal(), HasSubstr("is or holds an input"));
}

TEST_F(AnExport, SelectsEventsByIdOrLabelAndRefusesOthers) {
  request_.add_events(recording_.waves[1].event_id);
  EXPECT_EQ(RunErrors(), "");
  EXPECT_THAT(States(), ElementsAre("not run", "current"));
  request_.add_events("SD 3");
  EXPECT_THAT(Refusal(), AllOf(HasSubstr("\"SD 3\""), HasSubstr("\"SD 1\"")));
}

TEST_F(AnExport, KeepsEmbeddedFramesWhenItsProjectIsRebuilt) {
  request_.set_embed(true);
  ASSERT_EQ(RunErrors(), "");
  request_.set_embed(false);
  Recalibrate();
  ASSERT_EQ(RunErrors(), "");
  EXPECT_EQ(EntriesOf(out_ / "recording.swell").at("images/frame_2.tif"),
            ContentsOf(recording_.stack / "frame_2.tif"));
}

TEST_F(AnExport, IsNotAssembledFromAProjectThatWasSavedMeanwhile) {
  const v1::ProjectPlan plan = Planned();
  Must(ClaimExport(files_, plan, ClaimBy("a")));
  fs::last_write_time(recording_.project, fs::last_write_time(recording_.project) + std::chrono::seconds(1));
  EXPECT_THAT(Assemble(files_, plan, ClaimBy("a"), OutcomeOf(plan)).error(),
              HasSubstr("recording.swell has changed"));
  EXPECT_THAT(VisibleFiles(out_), IsEmpty());
}

TEST_F(AnExport, ListsEachSourcesHashAndReadsAFileForItOnlyOnce) {
  const Path frame = recording_.stack / "frame_3.tif";
  const std::string first = ContentsOf(frame), second = ContentsOf(recording_.stack / "frame_4.tif");
  request_.set_hash_sources(true);
  const v1::ProjectPlan plan = Planned();
  Must(ClaimExport(files_, plan, ClaimBy("a")));
  const Attempt hashing{.kind = v1::JOB_KIND_HASH};
  const v1::JobResult hashed = Must(PretendToWork(files_, JobOf(plan, ClaimBy("a"), hashing)));
  EXPECT_THAT(ErrorOf(RowOf(hashing.kind).publish(files_, plan, ClaimBy("a"), hashing, {})),
              HasSubstr("did not give a SHA-256"));
  Must(RowOf(hashing.kind).publish(files_, plan, ClaimBy("a"), hashing, hashed));
  fs::remove(frame);
  EXPECT_EQ(Assemble(files_, plan, ClaimBy("a"), OutcomeOf(plan)).error(), "");
  Must(ReleaseClaim(files_, plan, ClaimBy("a")));
  EXPECT_THAT(ContentsOf(out_ / "events_manifest.json"), HasSubstr(Sha256().Add(first).Finish()));
  PutFile(frame, second);
  EXPECT_EQ(Planned().unhashed_files_size(), 1);
  EXPECT_EQ(RunErrors(), "");
  EXPECT_THAT(ContentsOf(out_ / "events_manifest.json"), Not(HasSubstr(Sha256().Add(first).Finish())));
}

TEST_F(AnExport, HasOneOwnerAndOneThatWasDisplacedPublishesNothing) {
  const v1::ProjectPlan plan = Planned();
  const v1::Claim first = ClaimBy("first"), second = ClaimBy("second");
  Must(ClaimExport(files_, plan, first));
  Must(MakeStaging(files_, plan, first, {}));
  const v1::JobResult result = Must(PretendToWork(files_, JobOf(plan, first, {})));
  EXPECT_THAT(Refusal(), HasSubstr(fmt::format("process {}", getpid())));
  LetLocksExpire(out_);
  Must(RenewClaim(files_, plan, first));
  EXPECT_THAT(ErrorOf(ClaimExport(files_, plan, second)), HasSubstr("another swellgrid"));
  LetLocksExpire(out_);
  Must(ClaimExport(files_, plan, second));
  EXPECT_THAT(ErrorOf(RenewClaim(files_, plan, first)), HasSubstr("taken by another run"));
  EXPECT_FALSE(Publish(files_, plan, first, {}, result).ok());
  EXPECT_THAT(VisibleFiles(out_), IsEmpty());
  Must(ReleaseClaim(files_, plan, first));
  EXPECT_TRUE(RenewClaim(files_, plan, second).ok());
}

TEST(LockOwner, IsKnownToHaveEndedOnlyOnItsOwnHost) {
  v1::LockOwner owner = ThisProcess();
  EXPECT_FALSE(HasEnded(owner));
  owner.set_started("1" + owner.started());
  EXPECT_TRUE(HasEnded(owner)) << "its number was given to another";
  owner.set_pid_namespace(owner.pid_namespace() + 1);
  EXPECT_FALSE(HasEnded(owner)) << "in a container";
  owner.set_boot_id("an earlier boot");
  EXPECT_TRUE(HasEnded(owner));
  owner.set_host(owner.host() + "-2");
  EXPECT_FALSE(HasEnded(owner));
}

TEST_F(AnExport, TakesFromAWorkerOnlyWholeListedFilesInsideItsFolder) {
  const v1::ProjectPlan plan = Planned();
  const v1::Claim claim = ClaimBy("a");
  const Path staging = StagingPath(plan, claim, {});
  Must(ClaimExport(files_, plan, claim));
  Must(MakeStaging(files_, plan, claim, {}));
  const v1::JobResult honest = Must(PretendToWork(files_, JobOf(plan, claim, {})));
  for (const char* path : {"../owner", "a/../../owner", "/a", "", ".", "a//b", "a/", ".swellgrid-record",
                           "event_summary.json"}) {
    v1::JobResult result = honest;
    result.add_files()->set_path(path);
    EXPECT_THAT(ErrorOf(Publish(files_, plan, claim, {}, result)), HasSubstr("may not write")) << path;
  }
  PutFile(staging / "baseline/0.png", "pix");
  EXPECT_THAT(ErrorOf(Publish(files_, plan, claim, {}, honest)), HasSubstr("baseline/0.png"));
  PutFile(scratch_ / "outside/0.png", "pixels");
  fs::remove_all(staging / "baseline");
  fs::create_directory_symlink(scratch_ / "outside", staging / "baseline");
  EXPECT_THAT(ErrorOf(Publish(files_, plan, claim, {}, honest)), HasSubstr("baseline"));
  fs::remove(staging / "baseline");
  PutFile(staging / "baseline/0.png", "pixels");
  PutFile(staging / "metrics/unlisted", "x");
  Must(Publish(files_, plan, claim, {}, honest));
  EXPECT_FALSE(fs::exists(out_ / "SD 1/metrics/unlisted"));
}

TEST_F(AnExport, OfAFolderIsNamedByThePathBelowItAndEarlierExportsAreNotSearched) {
  fs::copy_file(recording_.project, scratch_ / "in/recording.sdproj");
  fs::copy_file(recording_.project, scratch_ / "in/._recording.swell");
  TinyRecording(scratch_ / "in/day 2");
  fs::create_directory_symlink(scratch_ / "in", scratch_ / "in/day 2/loop");
  ASSERT_EQ(ErrorsOf(Export(files_, RequestFor(recording_.project, scratch_ / "in/earlier"))), "");
  request_.set_projects(0, (scratch_ / "in").string());
  EXPECT_THAT(ExportNames(), ElementsAre("day 2/recording", "recording_2", "recording"));
}

TEST_F(AnExport, OfNamedFilesIsNamedByStemUnlessStemsCollide) {
  request_.clear_projects();
  for (const char* name :
       {"in/a/mouse.swell", "in/b/c/Mouse.swell", "in/a/rat.swell", "in/a/rat.swell", "in/...swell"}) {
    request_.add_projects((scratch_ / name).string());
  }
  EXPECT_THAT(ExportNames(), ElementsAre("a/mouse", "b/c/Mouse", "rat", "_.._"));
  request_.set_stack(recording_.stack.string());
  EXPECT_THAT(Refusal(), HasSubstr("--stack takes one project"));
}

TEST_F(AnExport, IsMadeThoughAnotherProjectIsBroken) {
  PutFile(scratch_ / "in/broken.swell", "PK");
  request_.set_projects(0, (scratch_ / "in").string());
  EXPECT_THAT(RunErrors(), HasSubstr("broken.swell"));
  EXPECT_FALSE(fs::exists(out_ / "broken"));
  EXPECT_TRUE(fs::exists(out_ / "recording/SD 2/event_summary.json"));
}

}  // namespace
}  // namespace swellgrid
