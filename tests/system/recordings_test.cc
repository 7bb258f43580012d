// Bare recordings as the inputs of `run` and `check`, through the real program.

#include <algorithm>
#include <csignal>
#include <tuple>

#include "core/base/json.h"
#include "tests/support/export_tree.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/plain_film.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const PlainFilm kTwoWaves = {.frames = 330, .wave_starts = {30, 230}};

class ARecording : public testing::Test {
 protected:
  // A calibration among the options holds in place of the film's own.
  Ended Given(const std::string& command, const Path& input, const Arguments& options = {}) const {
    Arguments words = {command, input, "-o", out_};
    words.insert(words.end(), kPlainCalibration.begin(), kPlainCalibration.end());
    words.insert(words.end(), options.begin(), options.end());
    return Swellgrid(words);
  }

  // The `projects` of a run that succeeds, with the project as its only output unless `options` add more.
  Json Found(const Path& input, Arguments options = {}) const {
    options.insert(options.end(), {"--json", "--only", "project"});
    const Ended ended = Given("run", input, options);
    EXPECT_THAT(ended, EndsWithStatus(0));
    return Json::parse(ended.out).at("projects");
  }

  std::vector<std::string> ExportsOf(const Path& input, Arguments options = {}) const {
    options.emplace_back("--json");
    const Json document = Json::parse(Given("check", input, options).out);
    std::vector<std::string> exports;
    for (const Json& project : document.at("projects"))
      exports.push_back(Path(project.at("export").get<std::string>()).lexically_relative(out_));
    return exports;
  }

  const Scratch scratch_;
  const Path in_ = scratch_ / "in";
  const Path out_ = scratch_ / "out";
};

TEST_F(ARecording, GivesItsWaveWithTheDefaultOutputsAndNoImageForEachFrame) {
  const Ended ended = Given("run", PlainFilm().WriteMovie(in_ / "slice3.ome.tif"), {"--json"});
  ASSERT_THAT(ended, EndsWithStatus(0));
  const Json project = Json::parse(ended.out).at("projects").at(0);
  EXPECT_EQ(project.at("finding"), "done");
  EXPECT_EQ(project.at("project"), (in_ / "slice3.ome.tif").string());
  ASSERT_EQ(project.at("events").size(), 1);
  const Json& event = project.at("events").at(0);
  EXPECT_NEAR(event.at("first_frame").get<int>(), 30, 3);
  EXPECT_NEAR(event.at("last_frame").get<int>(), 77, 3);
  EXPECT_NEAR(event.at("wave_speed_mm_per_min").get<double>(), PlainFilm::kSpeedMmPerMin, 0.15);
  for (const char* name : {"slice3.swell", "report.html", "cohort.csv", "SD 1/contour_map", "SD 1/metrics"})
    EXPECT_TRUE(fs::exists(out_ / name)) << name;
  EXPECT_LT(VisibleFiles(out_).size(), 48) << "fewer files than the wave has frames";
  const std::string timeline = ContentsOf(out_ / "timeline.csv");
  EXPECT_THAT(timeline, HasSubstr("frame_idx,frame_name,time_sec"));
  EXPECT_EQ(std::ranges::count(timeline, '\n'), 1 + 120);
  EXPECT_THAT(Leftovers(out_), IsEmpty());
}

TEST_F(ARecording, WithNoWaveIsAResult) {
  const Ended ended = Given("run", PlainFilm{.wave_starts = {}}.WriteFolder(in_ / "quiet"));
  EXPECT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, HasSubstr("no wave was found"));
  EXPECT_THAT(ContentsOf(out_ / "cohort.csv"), AllOf(HasSubstr("quiet"), HasSubstr("no wave")));
  EXPECT_TRUE(fs::exists(out_ / "timeline.csv"));
}

TEST_F(ARecording, IsSearchedOnceAndLaterRunsOnlyAddOutputs) {
  const Path movie = PlainFilm().WriteMovie(in_ / "a.tif");
  EXPECT_THAT(Given("check", movie).out, HasSubstr("run would search 1 recording"));
  EXPECT_FALSE(fs::exists(out_));
  Found(movie);
  const auto written = fs::last_write_time(out_ / "a.swell");
  const Json again = Found(movie).at(0);
  EXPECT_EQ(again.at("finding"), "up to date");
  EXPECT_EQ(again.at("events").at(0).at("state"), "up to date");
  EXPECT_EQ(fs::last_write_time(out_ / "a.swell"), written);

  fs::remove(out_ / "timeline.csv");
  EXPECT_EQ(Found(movie, {"--only", "masks"}).at(0).at("finding"), "up to date");
  EXPECT_GT(VisibleFiles(out_ / "SD 1").size(), 40);
  EXPECT_TRUE(fs::exists(out_ / "timeline.csv"));
}

TEST_F(ARecording, WhoseKeptWavesAreDamagedOrThatHasMovedIsSearchedAgainWithoutOverwrite) {
  Found(PlainFilm().WriteFolder(in_ / "frames"));
  PutFile(out_ / ".swellgrid/found/found.swell", "PK");
  EXPECT_EQ(Found(in_ / "frames").at(0).at("finding"), "done");
  fs::rename(in_, scratch_ / "moved");
  EXPECT_EQ(Found(scratch_ / "moved/frames").at(0).at("events").at(0).at("state"), "up to date");
  EXPECT_THAT(EntriesOf(out_ / "frames.swell").at("stack.json"), HasSubstr("moved/frames"));
}

TEST_F(ARecording, WithOtherOptionsOrFramesIsStaleUntilOverwrite) {
  const Path movie = PlainFilm().WriteMovie(in_ / "a.tif");
  Found(movie);
  const Tree before = VisibleFiles(out_);
  const Ended stale = Given("run", movie, {"--px-per-mm", "10"});
  EXPECT_THAT(stale, EndsWithStatus(1));
  EXPECT_THAT(stale.err, AllOf(HasSubstr("a.tif: the scale changed"), HasSubstr("--overwrite")));
  EXPECT_THAT(Given("check", movie, {"--px-per-mm", "10"}), EndsWithStatus(1));

  kTwoWaves.WriteMovie(movie);
  EXPECT_THAT(Given("run", movie).err, HasSubstr("the frames changed"));
  EXPECT_THAT(Differences(VisibleFiles(out_), before), IsEmpty());
  EXPECT_EQ(Found(movie, {"--overwrite"}).at(0).at("events").size(), 2);
  EXPECT_THAT(Given("run", PlainFilm().WriteMovie(in_ / "b.tif"), {"--overwrite"}).err,
              HasSubstr("holds the export of another"));
}

TEST_F(ARecording, LosesAWaveToDropAndWithItOnlyOurOwnFiles) {
  const Path movie = kTwoWaves.WriteMovie(in_ / "a.tif");
  ASSERT_EQ(Found(movie).at(0).at("events").size(), 2);
  PutFile(out_ / "SD 2/notes.txt", "mine");
  const Json events = Found(movie, {"--drop", "25–80", "--overwrite"}).at(0).at("events");
  ASSERT_EQ(events.size(), 1);
  EXPECT_NEAR(events.at(0).at("first_frame").get<int>(), 230, 3);
  EXPECT_THAT(VisibleFiles(out_ / "SD 2"), ElementsAre(testing::Pair("notes.txt", "mine")));
  EXPECT_THAT(Found(movie, {"--drop", "25-80,225-280", "--overwrite"}).at(0).at("events"), IsEmpty());
  EXPECT_FALSE(fs::exists(out_ / "SD 1"));
}

TEST_F(ARecording, GainsAWaveFromAccept) {
  const Path movie = PlainFilm().WriteMovie(in_ / "a.tif");
  // At this scale its front moves at 30 mm/min, which no wave does.
  ASSERT_THAT(Found(movie, {"--px-per-mm", "2"}).at(0).at("events"), IsEmpty());
  const Json events =
      Found(movie, {"--px-per-mm", "2", "--accept", "30-77", "--overwrite"}).at(0).at("events");
  ASSERT_EQ(events.size(), 1);
  EXPECT_NEAR(events.at(0).at("first_frame").get<int>(), 30, 3);
}

TEST_F(ARecording, IsSearchedOnlyInItsRegion) {
  const Json event = Found(PlainFilm().WriteMovie(in_ / "a.tif"),
                           {"--region", "16,0,32,40", "--only", "area"})[0]["events"][0];
  EXPECT_NEAR(event.at("first_frame").get<int>(), 30 + 16, 3);
  EXPECT_NEAR(event.at("peak_area_px").get<int>(), 32 * 40, 80);
}

TEST_F(ARecording, RefusesOptionsThatCannotApplyBeforeAnyWork) {
  const Path movie = PlainFilm().WriteMovie(in_ / "a.tif");
  PlainFilm().WriteMovie(in_ / "b.tif");
  PutFile(scratch_ / "p.swell", "");
  PutFile(scratch_ / "film.npy", "\x93NUMPY");
  PutFile(scratch_ / "few/1.png", "");
  const std::vector<std::tuple<Path, Arguments, std::string>> cases = {
      {movie, {"--drop", "100-120"}, "frames are 0-119"},
      {movie, {"--accept", "80-20"}, "no range of frames"},
      {movie, {"--accept", "20"}, "no range of frames"},
      {movie, {"--region", "0,0,60,10"}, "48 pixels wide and 40 high"},
      {movie, {"--region", "0,0,0,10"}, "X,Y,WIDTH,HEIGHT"},
      {movie, {"--region", "1,2,3,4,5"}, "X,Y,WIDTH,HEIGHT"},
      {movie, {"--region", "0,0,10,10,20,20"}, "no area"},
      {scratch_ / "film.npy", {}, "no Swell project, and no recording that can be read"},
      {scratch_ / "few", {}, "no part of a recording: 1.png"},
      {movie, {"--stack", in_}, "--stack"},
      {movie, {"--only", "trace"}, "--trace"},
      {in_, {"--drop", "1-2"}, "there are 2"},
      {scratch_ / "p.swell", {"--region", "0,0,9,9"}, "no recording was named"},
  };
  for (const auto& [input, options, cause] : cases) {
    const Ended ended = Given("run", input, options);
    EXPECT_THAT(ended, EndsWithStatus(2));
    EXPECT_THAT(ended.err, HasSubstr(cause));
  }
  EXPECT_FALSE(fs::exists(out_));
}

TEST_F(ARecording, ThatHasNoWaveOfTheLabelAskedForFails) {
  const Ended ended = Given("run", PlainFilm().WriteMovie(in_ / "a.tif"), {"--event", "SD 2"});
  EXPECT_THAT(ended, EndsWithStatus(1));
  EXPECT_THAT(ended.err, AllOf(HasSubstr("\"SD 2\""), HasSubstr("there are \"SD 1\"")));
}

TEST_F(ARecording, IsNamedAsAProjectIsAndFoundOnlyWhereThereIsNoProject) {
  const PlainFilm brief{.frames = 20};
  brief.WriteMovie(in_ / "day 1/slice1.tif");
  brief.WriteFolder(in_ / "day 2/dose 0.5");
  EXPECT_THAT(ExportsOf(in_), ElementsAre("day 1/slice1", "day 2/dose 0.5"));
  EXPECT_THAT(ExportsOf(in_ / "day 1"), ElementsAre("."));
  EXPECT_THAT(ExportsOf(in_ / "day 2/dose 0.5"), ElementsAre("."));
  PutFile(in_ / "day 2/marked.swell", "");
  PutFile(in_ / "day 2/other.swell", "");
  EXPECT_THAT(ExportsOf(in_), ElementsAre("day 2/marked", "day 2/other"));
  EXPECT_THAT(ExportsOf(in_, {"--find"}), ElementsAre("day 1/slice1", "day 2/dose 0.5"));
}

TEST_F(ARecording, ThatCannotBeReadFailsAloneAndTheCohortHasEachOne) {
  PlainFilm().WriteMovie(in_ / "good.tif");
  PlainFilm{.wave_starts = {}}.WriteMovie(in_ / "quiet.tif");
  // Its header is whole, so it fails only in the scan.
  const Path damaged = PlainFilm().WriteFolder(in_ / "damaged") / "img_0050.tif";
  std::string frame = TiffOf({PlainFilm().Images()[50]}, {.compression = 8});
  PutFile(damaged, frame.replace(8, 200, 200, 'x'));
  const Ended ended = Given("run", in_, {"--only", "report"});
  EXPECT_THAT(ended, EndsWithStatus(1));
  EXPECT_THAT(ended.err, AllOf(HasSubstr("damaged: scanning frames 0-119"), HasSubstr("img_0050.tif")));
  EXPECT_THAT(ended.out, HasSubstr("1 event done, 1 recording failed"));
  EXPECT_THAT(ContentsOf(out_ / "cohort.csv"),
              AllOf(HasSubstr("good.tif"), HasSubstr("no wave"), HasSubstr("img_0050.tif")));
  EXPECT_THAT(Leftovers(out_), IsEmpty());
}

TEST_F(ARecording, GivesAProjectThatRunsAsAnyOther) {
  Found(PlainFilm().WriteFolder(in_ / "frames"), {"--only", "speed,area"});
  const Ended ended =
      Swellgrid({"run", out_ / "frames.swell", "-o", scratch_ / "again", "--only", "speed,area"});
  EXPECT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(scratch_ / "again/SD 1"), VisibleFiles(out_ / "SD 1")), IsEmpty());
  EXPECT_EQ(ContentsOf(scratch_ / "again/timeline.csv"), ContentsOf(out_ / "timeline.csv"));
}

TEST_F(ARecording, ThatTheDesktopCannotReadIsEmbeddedAsPlainFrames) {
  std::vector<TestImage> pages;
  const std::vector<TestImage> quiet = PlainFilm{.wave_starts = {}}.Images(), wave = PlainFilm().Images();
  for (size_t i = 0; i < wave.size(); ++i) pages.insert(pages.end(), {quiet[i], wave[i]});
  PutFile(
      in_ / "a.tif",
      TiffOf(pages, {.description = "ImageJ=1.54\nimages=240\nchannels=2\nframes=120\nhyperstack=true\n"}));
  EXPECT_THAT(Found(in_ / "a.tif", {"--channel", "2"}).at(0).at("notices").dump(), HasSubstr("--embed"));
  const Json embedded = Found(in_ / "a.tif", {"--channel", "2", "--embed", "--only", "intensity"}).at(0);
  EXPECT_THAT(embedded.at("notices").dump(), Not(HasSubstr("--embed")));
  EXPECT_THAT(Found(in_ / "a.tif", {"--channel", "2"}).at(0).at("notices").dump(), Not(HasSubstr("--embed")));
  const ZipEntries entries = EntriesOf(out_ / "a.swell");
  EXPECT_EQ(
      std::ranges::count_if(entries, [](const auto& entry) { return entry.first.starts_with("images/"); }),
      120);

  // The recording is still there, and must not be taken for the project's stack.
  const Ended ended = Swellgrid({"run", out_ / "a.swell", "-o", scratch_ / "again", "--only", "intensity"});
  EXPECT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(Swellgrid({"check", out_ / "a.swell"}).out, HasSubstr("embedded: 120 frames"));
  EXPECT_THAT(Differences(VisibleFiles(scratch_ / "again/SD 1/metrics"), VisibleFiles(out_ / "SD 1/metrics")),
              IsEmpty());
}

TEST_F(ARecording, WhoseRunIsKilledWhileItIsSearchedIsFinishedByTheSameCommand) {
  const Path movie = PlainFilm{.frames = 1100}.WriteMovie(in_ / "a.tif");
  Found(movie);
  const Tree clean = VisibleFiles(out_);
  for (const int signal : {SIGINT, SIGKILL}) {
    fs::remove_all(out_);
    Process run({"run", movie, "-o", out_, "--fps", "1", "--px-per-mm", "20", "--only", "project"});
    ASSERT_TRUE(Eventually([&] { return fs::exists(out_ / ".swellgrid/record"); }));
    run.Signal(signal);
    run.Wait();
    Found(movie);
    EXPECT_THAT(Differences(VisibleFiles(out_), clean), IsEmpty());
    EXPECT_THAT(Leftovers(out_), IsEmpty());
  }
}

}  // namespace
}  // namespace swellgrid
