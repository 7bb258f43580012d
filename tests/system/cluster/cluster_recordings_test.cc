// Bare recordings on the cluster: jobs that add jobs, on each path, and with each stage interrupted.

#include <csignal>

#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"
#include "tests/system/cluster/cluster.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/plain_film.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

enum class Route { kSharedDisk, kDisklessWorker, kUpload };

class RecordingOnTheCluster : public testing::TestWithParam<Route> {
 protected:
  // It takes two scan jobs, and its second wave lies across the cut between them.
  const PlainFilm kFilm = {.frames = 1040, .wave_starts = {100, 500}};

  Process& AddWorker(std::vector<std::string> faults = {}) {
    return GetParam() == Route::kDisklessWorker ? cluster_.AddDisklessWorker(std::move(faults))
                                                : cluster_.AddWorker(WithFaults(std::move(faults)));
  }

  Arguments Words(const Path& input) const {
    return Arguments{input, "-o", output_, "--only", "project,intensity", "--hash-sources"} +
           kPlainCalibration;
  }
  Arguments SubmitWords(const Path& input) const {
    return Words(input) + (GetParam() == Route::kUpload ? Arguments{"--upload"} : Arguments{});
  }

  void AwaitJobs(const std::string& id, int done, int running) {
    ASSERT_TRUE(Eventually([&] {
      const v1::SubmissionStatus status = cluster_.Status(id);
      return status.jobs_done() >= done && status.jobs_running() >= running;
    })) << cluster_.coordinator().err();
  }

  void ExpectWhatRunGives(const std::string& id, const Path& input) {
    const v1::SubmissionStatus ended = cluster_.AwaitEnd(id);
    EXPECT_EQ(ended.state(), v1::SubmissionStatus::STATE_DONE) << ended.reason();
    EXPECT_EQ(ended.jobs_failed(), 0);
    if (GetParam() == Route::kUpload) {
      EXPECT_THAT(cluster_.As("ada", {"fetch", id}), EndsWithStatus(0));
      EXPECT_TRUE(cluster_.Status(id).fetched());
    }
    EXPECT_THAT(Leftovers(output_), IsEmpty());
    const Tree found = VisibleFiles(output_);
    EXPECT_TRUE(found.contains("SD 2/event_summary.json"));
    fs::remove_all(output_);
    ASSERT_THAT(Swellgrid(Arguments{"run", "--backend", "cpu"} + Words(input)), EndsWithStatus(0));
    EXPECT_THAT(Differences(found, VisibleFiles(output_)), IsEmpty());
  }

  Cluster cluster_{{"--lease-seconds", "1"}};
  const Path output_ = cluster_.home("ada") / "export";
};

TEST_P(RecordingOnTheCluster, IsScannedInPartsAndGivesWhatRunGives) {
  const Path movie = kFilm.WriteMovie(cluster_.home("ada") / "in/slice.tif");
  const std::string id = cluster_.Submit(SubmitWords(movie));
  EXPECT_EQ(cluster_.Status(id).jobs(), 2);
  EXPECT_EQ(cluster_.Status(id).recordings_pending(), 1);
  AddWorker();
  AddWorker();
  // Two scans, the find, two events and, but for an upload, the hashing.
  EXPECT_EQ(cluster_.AwaitEnd(id).jobs_done(), GetParam() == Route::kUpload ? 5 : 6);
  ExpectWhatRunGives(id, movie);
}

TEST_P(RecordingOnTheCluster, OutlivesItsWorkerAndItsCoordinatorInEachStage) {
  const Path movie = kFilm.WriteMovie(cluster_.home("ada") / "in/slice.tif");
  const std::string id = cluster_.Submit(SubmitWords(movie));
  // Each worker hangs at the file that a job of the stage writes.
  for (const auto& [file, jobs_done] : {std::pair("scan", 0), {"found.swell", 2}, {"event_summary", 3}}) {
    Process& worker = AddWorker({std::string("HANG=") + file});
    ASSERT_NO_FATAL_FAILURE(AwaitJobs(id, jobs_done, 1));
    worker.Signal(SIGKILL);
    cluster_.Restart();
    EXPECT_EQ(cluster_.Status(id).ended_at(), 0);
  }
  AddWorker();
  ExpectWhatRunGives(id, movie);
}

TEST_P(RecordingOnTheCluster, ThatIsCancelledBeforeItsWavesAreFoundIsContinuedByRetry) {
  const Path movie = kFilm.WriteMovie(cluster_.home("ada") / "in/slice.tif");
  const std::string id = cluster_.Submit(SubmitWords(movie));
  Process& worker = AddWorker({"HANG=found.swell"});
  ASSERT_NO_FATAL_FAILURE(AwaitJobs(id, 2, 1));
  EXPECT_THAT(cluster_.As("ada", {"cancel", id}), EndsWithStatus(0));
  worker.Signal(SIGKILL);
  EXPECT_THAT(cluster_.As("ada", {"watch", id, "--json"}).out, HasSubstr("\"exit_status\": 1"));
  EXPECT_THAT(cluster_.As("ada", {"retry", id}), EndsWithStatus(0));
  AddWorker();
  ExpectWhatRunGives(id, movie);
}

TEST_P(RecordingOnTheCluster, IsStaleWithOtherOptionsAndReplacedWithOverwrite) {
  const Path frames =
      PlainFilm{.frames = 330, .wave_starts = {30, 230}}.WriteFolder(cluster_.home("ada") / "in");
  AddWorker();
  const auto submit = [&](const Arguments& options) {
    return cluster_.As("ada", Arguments{"submit", "--wait"} + SubmitWords(frames) + options);
  };
  ASSERT_THAT(submit({}), EndsWithStatus(0));
  EXPECT_THAT(submit({"--only", "masks"}), EndsWithStatus(0));
  const Ended stale = submit({"--drop", "230-280"});
  EXPECT_THAT(stale, EndsWithStatus(1));
  EXPECT_THAT(stale.err, HasSubstr("--overwrite"));
  EXPECT_TRUE(fs::exists(output_ / "SD 2"));
  EXPECT_THAT(submit({"--drop", "230-280", "--overwrite"}), EndsWithStatus(0));
  EXPECT_FALSE(fs::exists(output_ / "SD 2"));
}

TEST(UploadedFilms, StayWithTheirWorkerWhileTheirWavesAreFound) {
  Cluster cluster;
  const Scratch scratch;
  const Path first = PlainFilm{.frames = 130}.WriteMovie(cluster.home("ada") / "in/a/slice.tif");
  const Path second = PlainFilm{.frames = 140}.WriteMovie(cluster.home("ada") / "in/b/slice.tif");
  cluster.AddWorker(WithFaults({"HANG=found.swell"}), {"--scratch", scratch.path()});
  const std::string id = cluster.Submit(
      Arguments{first, second, "-o", cluster.home("ada") / "export", "--upload"} + kPlainCalibration);
  const auto copies = [&] {
    std::vector<uint64_t> sizes;
    for (const auto& entry : fs::directory_iterator(fs::directory_iterator(scratch.path())->path())) {
      if (entry.is_regular_file()) sizes.push_back(entry.file_size());
    }
    return sizes;
  };
  // The films and the scan of one at least, whose search hangs.
  ASSERT_TRUE(Eventually([&] { return cluster.Status(id).jobs_done() >= 1 && copies().size() >= 3; }));
  EXPECT_THAT(copies(), testing::IsSupersetOf({fs::file_size(first), fs::file_size(second)}));
}

std::string NameOfRoute(const testing::TestParamInfo<Route>& info) {
  constexpr const char* kNames[] = {"SharedDisk", "DisklessWorker", "Upload"};
  return kNames[static_cast<int>(info.param)];
}

INSTANTIATE_TEST_SUITE_P(Through, RecordingOnTheCluster,
                         testing::Values(Route::kSharedDisk, Route::kDisklessWorker, Route::kUpload),
                         NameOfRoute);

}  // namespace
}  // namespace swellgrid
