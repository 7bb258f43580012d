// The cluster as its users see it, on both data paths.

#include "tests/system/cluster/cluster.h"

#include <tiffio.h>

#include <csignal>
#include <filesystem>

#include "core/base/digest.h"
#include "core/base/json.h"
#include "core/base/process/program.h"
#include "core/base/version.h"
#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using Status = v1::SubmissionStatus;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// What `run` writes into the same folder, which is then emptied again.
Tree TreeOfRun(const Arguments& arguments, const Path& output) {
  const Ended run = Swellgrid(Arguments{"run", "--backend", "cpu", "-o", output} + arguments);
  EXPECT_EQ(run.status, 0) << run.err;
  Tree tree = VisibleFiles(output);
  fs::remove_all(output);
  return tree;
}

void ExpectExport(const Path& output, const Tree& expected) {
  EXPECT_GT(expected.size(), 10);
  EXPECT_THAT(Differences(VisibleFiles(output), expected), IsEmpty());
  EXPECT_THAT(Leftovers(output), IsEmpty());
}

uint64_t BytesBelow(const Path& folder) {
  uint64_t bytes = 0;
  if (!fs::exists(folder)) return 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

// Grey pages, no two alike.
void WritePages(const Path& path, int side, int count) {
  TIFF* file = TIFFOpen(path.c_str(), "w");
  std::vector<uint8_t> pixels(side * side);
  for (int page = 0; page < count; ++page) {
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = i / 7 + page;
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_ROWSPERSTRIP})
      TIFFSetField(file, tag, side);
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFWriteEncodedStrip(file, 0, pixels.data(), pixels.size());
    TIFFWriteDirectory(file);
  }
  TIFFClose(file);
}

class OnACluster : public testing::Test {
 protected:
  Arguments Images() const { return Arguments{recording_.project, "-o", output_} + kImages; }

  Cluster cluster_;
  const DemoRecording recording_ = TinyRecording(cluster_.home("ada") / "mouse", 4);
  const Path output_ = cluster_.home("ada") / "export";
};

TEST_F(OnACluster, SeveralProjectsGiveTheBytesOfRunByEveryPath) {
  TinyRecording(cluster_.home("ada") / "rat", 1, 2);
  const Arguments projects = {recording_.project, cluster_.home("ada") / "rat/recording.swell"};
  const Tree expected = TreeOfRun(projects, output_);
  const auto expect_same = [&](const Arguments& options) {
    const Ended ended = cluster_.As("ada", Arguments{"submit", "--wait", "-o", output_} + projects + options);
    EXPECT_EQ(ended.status, 0) << ended.err;
    ExpectExport(output_, expected);
    fs::remove_all(output_);
  };
  cluster_.AddDisklessWorker();
  expect_same({});
  cluster_.AddWorker();
  expect_same({});
  expect_same({"--upload"});
}

TEST_F(OnACluster, FiguresAndMoviesFromAnUploadHaveTheBytesOfRun) {
  if (!IsInPath("ffmpeg")) GTEST_SKIP() << "ffmpeg is not installed";
  const Arguments arguments = {recording_.project, "--event", "SD 2", "--only", "figures,movie"};
  const Tree expected = TreeOfRun(arguments, output_);
  EXPECT_TRUE(expected.contains("SD 2/movie.mp4"));
  cluster_.AddDisklessWorker();
  const Ended ended =
      cluster_.As("ada", Arguments{"submit", "--upload", "--wait", "-o", output_} + arguments);
  EXPECT_EQ(ended.status, 0) << ended.err;
  ExpectExport(output_, expected);
}

TEST_F(OnACluster, StatusSaysWhyJobsWaitAndListsInPages) {
  const std::string first = cluster_.Submit(Images());
  const std::string second = cluster_.Submit({recording_.project, "-o", cluster_.home("ada") / "other"});
  EXPECT_THAT(cluster_.As("ada", {"status", first}).out, HasSubstr("no worker is connected"));
  cluster_.AddWorker({}, {"--memory", "16M"});
  EXPECT_THAT(cluster_.As("ada", {"status", first}).out, HasSubstr("the largest worker has 16 MiB"));
  EXPECT_EQ(Json::parse(cluster_.As("ada", {"workers", "--json"}).out)["workers"][0]["memory_bytes"],
            16 << 20);

  const Json newest = Json::parse(cluster_.As("ada", {"status", "--json", "--limit", "1"}).out);
  EXPECT_EQ(newest["submissions"][0]["submission"], second);
  const Json older = Json::parse(cluster_.As("ada", {"status", "--json", "--after", newest["next"]}).out);
  EXPECT_EQ(older["submissions"][0]["submission"], first);
  EXPECT_EQ(older["next"], nullptr);
  cluster_.AddUser("bo");
  EXPECT_EQ(cluster_.As("bo", {"status"}).out, "no submissions\n");
}

TEST_F(OnACluster, ARefusalWritesNothingAndAnExportHasOneWriter) {
  PutFile(cluster_.home("ada") / "broken.swell", "not a zip");
  const Ended refused =
      cluster_.As("ada", {"submit", cluster_.home("ada") / "broken.swell", "-o", output_ / "deep"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("broken.swell"));
  EXPECT_FALSE(fs::exists(output_));

  const auto check = [&] { return Json::parse(Swellgrid(Arguments{"check", "--json"} + Images()).out); };
  EXPECT_EQ(check()["locked"], false);
  EXPECT_EQ(check()["inputs"].size(), 1);
  cluster_.Submit(Images());
  EXPECT_THAT(cluster_.As("ada", Arguments{"submit"} + Images()).err, HasSubstr("another swellgrid"));
  EXPECT_EQ(check()["locked"], true);
}

TEST_F(OnACluster, TheSameRequestGivesTheSameSubmissionAfterARestart) {
  v1::SubmitRequest request;
  request.set_request_id("once");
  request.set_version(Version());
  request.mutable_request()->add_projects(recording_.project);
  request.mutable_request()->set_output(output_);
  const auto first = Must(cluster_.ChannelOf("ada").Call<v1::SubmitResponse>(request));
  cluster_.Restart();
  EXPECT_THAT(first.refusal(), IsEmpty());
  EXPECT_EQ(Must(cluster_.ChannelOf("ada").Call<v1::SubmitResponse>(request)).id(), first.id());
  EXPECT_EQ(cluster_.Status(first.id()).jobs(), 4);
}

TEST_F(OnACluster, CancellingLastsThroughARestartAndRetryContinues) {
  const Tree expected = TreeOfRun(Arguments{recording_.project} + kImages, output_);
  const Path hold = cluster_.data() / "hold";
  PutFile(hold, "");
  cluster_.AddWorker(WithFaults({"HOLD=" + hold.string()}));
  const std::string id = cluster_.Submit(Images());
  ASSERT_TRUE(Eventually([&] { return cluster_.Status(id).jobs_running() > 0; }));
  // A watcher that goes away cancels nothing.
  Process({"watch", id, "--access", cluster_.access("ada")}).Signal(SIGKILL);
  EXPECT_THAT(cluster_.As("ada", {"retry", id}).err, HasSubstr("has not ended"));
  EXPECT_THAT(cluster_.As("ada", {"cancel", id}).out, HasSubstr("cancelled"));
  cluster_.Restart();
  EXPECT_EQ(cluster_.Status(id).state(), Status::STATE_CANCELLED);
  EXPECT_LT(cluster_.Status(id).jobs_done(), 4);
  EXPECT_EQ(cluster_.As("ada", {"watch", id}).status, 1);
  EXPECT_THAT(Leftovers(output_), IsEmpty());

  fs::remove(hold);
  EXPECT_EQ(cluster_.As("ada", {"retry", id, "--wait"}).status, 0);
  ExpectExport(output_, expected);
}

TEST_F(OnACluster, AWorkerDrainsOnSigtermAndLeavesWhenIdle) {
  const Path hold = cluster_.data() / "hold";
  PutFile(hold, "");
  Process& slow = cluster_.AddWorker(WithFaults({"HOLD=" + hold.string()}));
  const std::string id = cluster_.Submit(Images());
  ASSERT_TRUE(Eventually([&] { return cluster_.Status(id).jobs_running() > 0; }));
  slow.Signal(SIGTERM);
  EXPECT_EQ(slow.Wait().status, 0);
  EXPECT_EQ(cluster_.Status(id).jobs_running(), 0);
  EXPECT_THAT(cluster_.coordinator().err(), AllOf(HasSubstr("handed it back"), Not(HasSubstr("lease"))));

  EXPECT_EQ(cluster_.AddWorker({}, {"--idle-exit", "1"}).Wait().status, 0);
  EXPECT_EQ(cluster_.AwaitEnd(id).state(), Status::STATE_DONE);
  EXPECT_EQ(cluster_.As("ada", {"workers"}).out, "no worker is connected\n");
}

TEST_F(OnACluster, AnUploadSendsOnlyWhatIsNeededAndNothingTwice) {
  const Scratch laptop;
  const DemoRecording own = TinyRecording(laptop / "mouse", 4, 5);
  const Arguments arguments = {own.project, "--event", "SD 2", "--only", "frames,masks"};
  const Tree expected = TreeOfRun(arguments, laptop / "export");
  EXPECT_THAT(cluster_.As("ada", Arguments{"submit", "-o", laptop / "export"} + arguments).err,
              HasSubstr("--upload"));

  const std::string id = cluster_.Submit(Arguments{"--upload", "-o", laptop / "export"} + arguments);
  const uint64_t needed = fs::file_size(own.project) + 9 * fs::file_size(own.stack / "frame_1.tif");
  EXPECT_EQ(BytesBelow(cluster_.state() / "uploads"), needed);
  EXPECT_FALSE(fs::exists(laptop / "export"));
  cluster_.Submit(Arguments{"--upload", "-o", laptop / "second"} + arguments);
  EXPECT_EQ(BytesBelow(cluster_.state() / "uploads"), needed);

  cluster_.AddWorker();
  EXPECT_THAT(cluster_.As("ada", {"watch", id}).err, HasSubstr("swellgrid fetch"));
  EXPECT_EQ(cluster_.As("ada", {"fetch", id, "-o", laptop / "export"}).status, 0);
  ExpectExport(laptop / "export", expected);
  EXPECT_THAT(cluster_.As("ada", {"fetch", id}).out, HasSubstr("1 up to date"));
}

TEST_F(OnACluster, OfOneLargeFileOnlyTheEventsPagesAreSent) {
  const Scratch laptop;
  constexpr int kSide = 256;
  const DemoRecording own =
      Must(WriteRecording(LocalFileSystem(), laptop.path(),
                          {.size = {kSide, kSide}, .events = 8, .event_frames = 6, .baseline_frames = 3}));
  fs::remove_all(own.stack);
  fs::create_directory(own.stack);
  WritePages(own.stack / "stack.tif", kSide, own.frame_count);
  // With these baselines, the two events have three pages in common, and 21 together.
  const Arguments arguments = {own.project, "--trust-stack",     "--event", "SD 4",   "--event",
                               "SD 5",      "--baseline-frames", "6",       "--only", "baseline,frames"};
  const Tree expected = TreeOfRun(arguments, laptop / "export");
  cluster_.AddWorker();
  const Ended ended =
      cluster_.As("ada", Arguments{"submit", "--upload", "--wait", "-o", laptop / "export"} + arguments);
  EXPECT_EQ(ended.status, 0) << ended.err;
  ExpectExport(laptop / "export", expected);
  EXPECT_LT(BytesBelow(cluster_.state() / "uploads") - fs::file_size(own.project), 23 * kSide * kSide);
}

TEST_F(OnACluster, AnUploadAndAFetchGoOnAfterABreak) {
  const Scratch laptop;
  const Arguments arguments = Arguments{TinyRecording(laptop / "mouse", 40, 5).project} + kImages;
  const Path output = laptop / "export";
  const Tree expected = TreeOfRun(arguments, output);
  cluster_.AddWorker();
  Process client(Arguments{"submit", "--upload", "--wait", "-o", output, "--access", cluster_.access("ada")} +
                 arguments);
  for (const Path& sign : {cluster_.state() / "uploads/ada", output / "SD 1"}) {
    ASSERT_TRUE(Eventually([&] { return fs::exists(sign); }));
    client.Signal(SIGSTOP);
    EXPECT_FALSE(fs::exists(output / "events_manifest.csv"));
    cluster_.Restart();
    client.Signal(SIGCONT);
  }
  EXPECT_EQ(client.Wait().status, 0);
  ExpectExport(output, expected);
}

TEST_F(OnACluster, FetchingFailsAnEventThatHasChangedSinceAndKeepsItsResult) {
  cluster_.AddWorker();
  const std::string id = cluster_.Submit(Images() + Arguments{"--upload"});
  cluster_.AwaitEnd(id);
  const Path frame = recording_.stack / fmt::format("frame_{}.tif", recording_.waves[1].frames.last.value());
  fs::last_write_time(frame, fs::last_write_time(frame) + std::chrono::hours(1));
  EXPECT_THAT(cluster_.As("admin", {"fetch", id}).err, HasSubstr("another user's"));
  const Ended fetched = cluster_.As("ada", {"fetch", id});
  EXPECT_EQ(fetched.status, 1);
  EXPECT_THAT(fetched.err, HasSubstr("\"SD 2\": its masks, settings or frames have changed"));
  EXPECT_TRUE(fs::exists(output_ / "SD 3"));
  EXPECT_FALSE(cluster_.Status(id).fetched());
}

TEST_F(OnACluster, FetchingAnOlderUploadAfterANewerOneLeavesItsRowsCurrent) {
  cluster_.AddWorker();
  const Arguments upload = {recording_.project, "--upload", "--event", "SD 1", "-o", output_, "--only"};
  const std::string older = cluster_.Submit(upload + Arguments{"masks,report", "--fps", "2", "--overwrite"});
  const std::string with_more = cluster_.Submit(upload + Arguments{"masks,report"});
  const std::string newer = cluster_.Submit(upload + Arguments{"frames,project,report"});
  ASSERT_EQ(cluster_.As("ada", {"fetch", newer}).status, 0);
  const Tree good = VisibleFiles(output_);
  ASSERT_THAT(good.at("cohort.csv"), HasSubstr(",current,"));
  for (const std::string& id : {older, with_more}) {
    const Ended fetched = cluster_.As("ada", {"fetch", id});
    EXPECT_EQ(fetched.status, 1);
    EXPECT_THAT(fetched.err, HasSubstr("submit it again"));
    EXPECT_THAT(Differences(VisibleFiles(output_), good), IsEmpty());
  }
}

TEST_F(OnACluster, ASubmissionFailsIfAnEventsFolderIsDeletedMeanwhile) {
  ASSERT_EQ(Swellgrid(Arguments{"run", "--event", "SD 1"} + Images()).status, 0);
  const std::string id = cluster_.Submit(Images());
  fs::remove_all(output_ / "SD 1");
  cluster_.AddWorker();
  const Ended watched = cluster_.As("ada", {"watch", id});
  EXPECT_EQ(watched.status, 1);
  EXPECT_THAT(watched.err, HasSubstr("\"SD 1\": its results were deleted during the run"));
  EXPECT_EQ(cluster_.Status(id).state(), Status::STATE_FAILED);
  EXPECT_EQ(cluster_.As("ada", {"retry", id, "--wait"}).status, 0);
  EXPECT_TRUE(fs::exists(output_ / "SD 1/event_summary.json"));
}

TEST_F(OnACluster, AResultThatWasDamagedAtTheCoordinatorIsNotPublished) {
  cluster_.AddWorker();
  const std::string id = cluster_.Submit(Images() + Arguments{"--upload"});
  cluster_.AwaitEnd(id);
  const Path held = cluster_.state() / "results" / id / "0/1/event_summary.json";
  PutFile(held, std::string(fs::file_size(held), ' '));
  const Ended fetched = cluster_.As("ada", {"fetch", id});
  EXPECT_EQ(fetched.status, 1);
  EXPECT_THAT(fetched.err, HasSubstr("\"SD 2\": event_summary.json did not arrive whole"));
  EXPECT_TRUE(fs::exists(output_ / "SD 1"));
  EXPECT_FALSE(fs::exists(output_ / "SD 2"));
  EXPECT_FALSE(cluster_.Status(id).fetched());
}

TEST_F(OnACluster, AnUploadThatWasDamagedAtTheCoordinatorIsNotUsedAndIsSentAgain) {
  const Arguments arguments = Arguments{recording_.project} + kImages;
  const Tree expected = TreeOfRun(arguments, output_);
  const std::string id = cluster_.Submit(Images() + Arguments{"--upload"});
  const Path piece = cluster_.state() / "uploads/ada" / Sha256().Add(ContentsOf(recording_.project)).Finish();
  PutFile(piece, std::string(fs::file_size(piece), ' '));
  cluster_.AddWorker();
  EXPECT_THAT(cluster_.AwaitEnd(id).reason(), HasSubstr("an upload was damaged on the coordinator's disk"));
  EXPECT_EQ(cluster_.As("ada", Arguments{"submit", "--upload", "--wait"} + Images()).status, 0);
  ExpectExport(output_, expected);
}

TEST(Quotas, RefuseTooManyJobsAndTooManyBytes) {
  Cluster cluster({"--max-jobs", "3", "--max-upload", "20K"});
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse");
  const std::string id = cluster.Submit({recording.project, "-o", cluster.home("ada") / "a"});
  const Ended second = cluster.As("ada", {"submit", recording.project, "-o", cluster.home("ada") / "b"});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("quota of 3"));
  cluster.As("ada", {"cancel", id});
  EXPECT_THAT(
      cluster.As("ada", {"submit", "--upload", recording.project, "-o", cluster.home("ada") / "b"}).err,
      HasSubstr("--max-upload"));
  cluster.Submit({recording.project, "-o", cluster.home("ada") / "b"});
}

TEST(Expiry, TakesUploadsAndFetchedResultsButNeitherUnfetchedOnesNorExports) {
  Cluster cluster({"--keep-days", "0.00003"});
  cluster.AddWorker();
  const DemoRecording recording = TinyRecording(cluster.home("ada") / "mouse");
  const Arguments job = Arguments{recording.project} + kImages;
  const std::string kept = cluster.Submit(job + Arguments{"--upload", "-o", cluster.home("ada") / "kept"});
  const std::string fetched =
      cluster.Submit(job + Arguments{"--upload", "--wait", "-o", cluster.home("ada") / "fetched"});
  const std::string shared = cluster.Submit(job + Arguments{"--wait", "-o", cluster.home("ada") / "shared"});
  ASSERT_TRUE(Eventually(
      [&] { return cluster.coordinator().err().find(shared + " has expired") != std::string::npos; }));
  ASSERT_TRUE(Eventually([&] { return fs::is_empty(cluster.state() / "uploads/ada"); }));
  EXPECT_TRUE(Eventually([&] { return !fs::exists(cluster.state() / "results" / fetched); }));
  EXPECT_TRUE(fs::exists(cluster.home("ada") / "shared/SD 1/event_summary.json"));
  EXPECT_EQ(cluster.As("ada", {"fetch", kept}).status, 0);
  EXPECT_TRUE(fs::exists(cluster.home("ada") / "kept/SD 2/event_summary.json"));
}

TEST(Coordinator, KeepsItsStateAndPortToItselfAndStopsCleanly) {
  Cluster cluster;
  for (const char* name : {"admin", "worker", "ada"}) {
    EXPECT_EQ(fs::status(cluster.access(name)).permissions(), fs::perms(0600));
  }
  const Ended second = Swellgrid({"coordinator", "--state", cluster.state(), "--listen", "127.0.0.1:0"});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("another coordinator"));

  const Scratch other;
  const std::string address = Must(ReadAccessFile(cluster.access("admin"))).address;
  EXPECT_THAT(Swellgrid({"coordinator", "--state", other.path(), "--listen", address}).err,
              HasSubstr("cannot listen"));
  EXPECT_FALSE(fs::exists(other / "admin.json"));

  cluster.AddWorker();
  cluster.coordinator().Signal(SIGTERM);
  EXPECT_EQ(cluster.coordinator().Wait().status, 0);
  EXPECT_EQ(cluster.As("ada", {"status"}).status, 3);
}

}  // namespace
}  // namespace swellgrid
