// Scans, the user's choices, and what is written of a search.

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "core/formats/zip/memory_file.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"
#include "tests/worker/find/test_film.h"
#include "worker/find/found_project.h"
#include "worker/find/wave_masks.h"

namespace swellgrid {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

FrameRange Frames(int first, int last) { return {FrameIndex(first), FrameIndex(last)}; }

std::string NameOfFrame(FrameIndex frame) { return fmt::format("t{}.tif", frame.value()); }

std::string ProjectOf(const TestFilm& film, const FilmFindings& findings) {
  MemoryFile file;
  const FilmSetup setup = film.Setup();
  Must(WriteFoundProject(findings, {"frames", film.frames, setup.format, setup.fps, setup.px_per_mm},
                         NameOfFrame, file));
  return file.contents();
}

TEST(Scans, GiveTheSameProjectWhereverTheFilmIsSplit) {
  const TestFilm film{.fps = 3, .frames = 250, .type = PixelType::kFloat32};
  const FilmFindings whole = film.Find();
  ASSERT_EQ(whole.waves.size(), 1);
  const Scratch scratch;
  // Within steps, on their edges, and around single frames.
  std::vector<Path> scans = film.Scan(scratch, {1, 2, 99, 100, 101, 140, 180, 249});
  std::reverse(scans.begin(), scans.end());
  EXPECT_TRUE(ProjectOf(film, Must(FindWaves(LocalFileSystem(), scans))) == ProjectOf(film, whole));
}

TEST(Scans, OfAnUnevenClockGiveTheSameProjectThoughThereAreMoreThanStayOpen) {
  TestFilm film{.fps = 4, .frames = 300};
  for (int frame = 0; frame < film.frames; ++frame) film.times.push_back(frame / 4.0 + frame % 3 * 0.06);
  std::vector<int> cuts;
  for (int cut = 7; cut < film.frames; cut += 13) cuts.push_back(cut);
  const Scratch scratch;
  EXPECT_TRUE(ProjectOf(film, Must(FindWaves(LocalFileSystem(), film.Scan(scratch, cuts)))) ==
              ProjectOf(film, film.Find()));
}

TEST(Scans, ThatAreMissingOrCutShortAreRefused) {
  const Scratch scratch;
  const std::vector<Path> scans = TestFilm{.frames = 30}.Scan(scratch, {10, 20});
  EXPECT_THAT(ErrorOf(FindWaves(LocalFileSystem(), std::vector{scans[0], scans[2]})),
              HasSubstr("does not follow on"));
  PutFile(scans[1], ContentsOf(scans[1]).substr(0, 5000));
  EXPECT_THAT(ErrorOf(FindWaves(LocalFileSystem(), scans)), HasSubstr("no whole scan"));
}

TEST(Scans, EndWithTheErrorOfAFrame) {
  const auto read = [](FrameIndex frame, MutableBytes into) {
    std::ranges::fill(into, 0);
    return frame.value() == 7 ? BadInput("t7.tif: cut short") : absl::OkStatus();
  };
  MemoryFile file;
  EXPECT_EQ(ErrorOf(ScanFrames({{{8, 8}}}, {Frames(0, 20), read}, CpuBackend(), 2, file)),
            "t7.tif: cut short");
}

TEST(Search, GivesTheSameProjectOnAnyNumberOfThreads) {
  const TestFilm film{.lamp = [](Place at, double t) { return 1 + 0.01 * std::sin(1.1 * t + at.x); }};
  const Scratch scratch;
  const std::vector<Path> scans = film.Scan(scratch);
  const auto project_on = [&](int threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const FilmFindings findings =
        tbb::task_arena(threads).execute([&] { return Must(FindWaves(LocalFileSystem(), scans)); });
    return std::pair(findings.waves.at(0).arrivals.seconds, ProjectOf(film, findings));
  };
  EXPECT_TRUE(project_on(1) == project_on(7));
}

TEST(Search, CanBeCancelled) {
  const Scratch scratch;
  int asked = 0;
  const auto findings =
      FindWaves(LocalFileSystem(), TestFilm().Scan(scratch), {.cancelled = [&] { return ++asked > 3; }});
  EXPECT_EQ(findings.status().code(), absl::StatusCode::kCancelled);
}

TEST(Choices, KeepMasksInsideTheRegion) {
  const FilmFindings findings = TestFilm().Find({.region = {{5, 0}, {50, 0}, {50, 35}, {5, 35}}});
  ASSERT_EQ(findings.waves.size(), 1);
  const WaveCandidate& wave = findings.waves[0];
  // The tissue starts at row 10.
  EXPECT_EQ(WaveMasks(findings, wave).At(wave.frames.last + 1).Bounds(), (Box{5, 10, 46, 26}));
  const Scratch scratch;
  EXPECT_THAT(ErrorOf(FindWaves(LocalFileSystem(), TestFilm().Scan(scratch),
                                {.region = {{90, 0}, {99, 0}, {99, 9}}})),
              HasSubstr("--region"));
}

TEST(Choices, DropAWaveAndAcceptADoubtfulCandidate) {
  const FilmFindings dropped =
      TestFilm().Find({.accept = {Frames(0, 9)}, .drop = {Frames(40, 41), Frames(90, 99)}});
  EXPECT_EQ(dropped.waves.size(), 0);
  ASSERT_EQ(dropped.doubtful.size(), 1);
  EXPECT_THAT(dropped.doubtful[0].doubt, HasSubstr("--drop"));
  EXPECT_THAT(dropped.notices, ElementsAre(HasSubstr("--accept 0-9 changes nothing"),
                                           HasSubstr("--drop 90-99 changes nothing")));

  const TestFilm too_fast{.waves = {{.mm_per_min = 22}}};
  const FilmFindings accepted = too_fast.Find({.accept = {Frames(20, 40)}});
  ASSERT_EQ(accepted.waves.size(), 1);
  EXPECT_TRUE(accepted.waves[0].accepted);
  EXPECT_LT(accepted.waves[0].confidence, 0.5);
  EXPECT_GT(too_fast.Compare(accepted).overlap, 0.9);
}

TEST(Masks, AreThePixelsThatHaveArrivedInTheFramesOwnPosition) {
  // Cells of 4 pixels, whose centres are at 1.5, 5.5… The front reaches x at second x, and stops at y = 15.5.
  FilmFindings findings{.setup = {{{24, 70}}}, .timeline = {{.seconds = 30.2, .shift_px = {3, -2}}}};
  WaveCandidate wave{.arrivals = {.cell_px = 4, .box = {0, 0, 18, 6}}};
  for (int i = 0; i < 18 * 6; ++i) {
    wave.arrivals.seconds.push_back(1.5F + 4 * (i % 18));
    wave.arrivals.reached.push_back(i < 18 * 4 ? 0.5F : -0.5F);
  }
  const BitMask mask = WaveMasks(findings, wave).At(FrameIndex(0));
  EXPECT_EQ(mask.Bounds(), (Box{0, 0, 34, 14}));
  EXPECT_EQ(mask.Count(), 34 * 14);
}

TEST(FoundProject, OpensWithEachWaveAsAnEventThatSaysItWasFound) {
  const TestFilm film;
  const FilmFindings findings = film.Find();
  const Scratch scratch;
  PutFile(scratch / "found.swell", ProjectOf(film, findings));
  const auto project = Must(Project::Open(LocalFileSystem(), scratch / "found.swell", {}));
  ASSERT_EQ(project->events().size(), 1);
  const Event& event = project->events()[0];
  EXPECT_EQ(event.label, "SD 1");
  EXPECT_EQ(event.baseline, Frames(0, event.frames.first.value() - 1));
  EXPECT_EQ(event.calibration.fps, 1);
  const auto roi = Must(project->Roi(event));
  ASSERT_NE(roi, nullptr);
  EXPECT_EQ(roi->Count(), 56 * 80);
  EXPECT_EQ(event.calibration.px_per_mm, 20);
  EXPECT_NEAR(event.flags->at(std::string(kFoundFlag)).at("change").get<double>(), 0.1, 0.01);
  // After 12 s the front is a circle of 0.8 mm, or 16 pixels.
  EXPECT_NEAR(ComposedMasks(*project, event, Frames(37, 37))[0].Count(), 3.1416 * 16 * 16, 30);

  const ZipEntries entries = EntriesOf(scratch / "found.swell");
  const Json candidates = Json::parse(entries.at(std::string(kCandidatesEntry)));
  EXPECT_EQ(candidates["waves"][0]["event_id"], event.id);
  EXPECT_NEAR(candidates["waves"][0]["area_mm2"].get<double>(), 4 * 1.8, 0.15);
  EXPECT_EQ(entries.at(std::string(kTimelineEntry)), TimelineCsv(findings, NameOfFrame));
}

TEST(FoundProject, OfAFilmWithNoWaveHasNoEvents) {
  const TestFilm film{.frames = 20, .waves = {}};
  const Scratch scratch;
  PutFile(scratch / "found.swell", ProjectOf(film, film.Find()));
  EXPECT_TRUE(Must(Project::Open(LocalFileSystem(), scratch / "found.swell", {}))->events().empty());
}

std::vector<std::string> TimelineRow(const TestFilm& film, int line) {
  const std::vector<std::string> lines =
      absl::StrSplit(TimelineCsv(film.Find(), NameOfFrame), absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  EXPECT_EQ(lines.size(), film.frames + 1);
  return absl::StrSplit(lines.at(line), ',');
}

TEST(Timeline, HasEachFramesTimeMeanAndArrivingArea) {
  // Cells of 2 pixels, which do not divide the frame.
  const TestFilm film{.size = {113, 161}, .px_per_mm = 40, .fps = 0.5, .frames = 45};
  const std::vector<std::string> row = TimelineRow(film, 1 + 18);
  ASSERT_EQ(row.size(), 8);
  EXPECT_EQ(row[0], "18");
  EXPECT_EQ(row[1], "t18.tif");
  EXPECT_EQ(std::stod(row[2]), 36);
  EXPECT_NEAR(std::stod(row[3]), cv::mean(film.Frame(FrameIndex(18)))[0], 0.011);
  // The ring between 9 and 11 s of travel.
  const double ring_mm2 = 3.1416 * (11 * 11 - 9 * 9) / (15 * 15);
  EXPECT_NEAR(std::stod(row[7]), ring_mm2, 0.06);
  EXPECT_NEAR(std::stod(row[6]), ring_mm2 * 1600, 100);
}

TEST(Timeline, LeavesEmptyWhatNeedsACalibration) {
  const std::vector<std::string> row = TimelineRow({.frames = 5, .calibrated = false}, 2);
  ASSERT_EQ(row.size(), 8);
  EXPECT_EQ(row[2], "");
  EXPECT_EQ(row[7], "");
}

}  // namespace
}  // namespace swellgrid
