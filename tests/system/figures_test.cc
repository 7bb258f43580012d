// `--only figures` and `--only movie`, as a user gets them.

#include <fmt/format.h>

#include <filesystem>

#include "client/demo/demo_recording.h"
#include "core/base/process/program.h"
#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/process.h"

namespace swellgrid {
namespace {

class ForAPaper : public testing::Test {
 protected:
  ForAPaper() { Record("m1", 1); }

  // A wave of 12 mm/min.
  void Record(const std::string& mouse, uint32_t seed) const {
    Must(WriteRecording(LocalFileSystem(), lab_ / "season" / mouse,
                        {.size = {60, 80},
                         .events = 1,
                         .event_frames = 12,
                         .baseline_frames = 3,
                         .speed_um_per_sec = 200,
                         .seed = seed}));
  }

  Ended Export(Arguments options, std::vector<std::string> environment = {}) const {
    options.insert(options.begin(), {"run", "season", "-o", "out"});
    return Swellgrid(options, {.working_folder = lab_.path(), .environment = std::move(environment)});
  }

  const Scratch lab_;
  const Path wave_ = lab_ / "out/m1/recording/SD 1";
};

TEST_F(ForAPaper, FiguresHaveAColumnsWidthLiveTextAndNoTitle) {
  ASSERT_THAT(Export({"--only", "figures"}), EndsWithStatus(0));
  const Tree figures = VisibleFiles(wave_ / "figures");
  for (const std::string name : {"arrival_map", "frames", "kymograph", "curves"}) {
    EXPECT_THAT(
        figures.at(name + ".svg"),
        testing::AllOf(testing::HasSubstr(name == "frames" ? R"(width="174.1mm")" : R"(width="85.0mm")"),
                       testing::HasSubstr("</text>"), testing::Not(testing::HasSubstr("SD 1"))));
    EXPECT_THAT(figures.at(name + ".pdf"), testing::StartsWith("%PDF"));
  }
  EXPECT_THAT(figures.at("arrival_map.svg"), testing::ContainsRegex(R"(>1(1\.[6-9]|2\.[0-4]) mm/min<)"));

  std::filesystem::remove_all(wave_);
  ASSERT_THAT(Export({"--only", "figures"}), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(wave_ / "figures"), figures), testing::IsEmpty());
  const Ended other_range = Export({"--only", "figures", "--map-seconds", "60"});
  EXPECT_THAT(
      other_range.err,
      testing::HasSubstr("--map-seconds changed since the export, so it holds stale results (figures)"));
}

TEST_F(ForAPaper, FiguresOfTheComparisonsFollowTheSheetOnceTheyAreThere) {
  for (const int mouse : {2, 3, 4}) Record("m" + std::to_string(mouse), mouse);
  const auto sheet = [&](const std::string& drug) {
    PutFile(lab_ / "sheet.csv", fmt::format("project,animal,group\nm1/recording,1,control\nm2/"
                                            "recording,2,control\nm3/recording,3,{0}\nm4/recording,4,{0}\n",
                                            drug));
  };
  const Path figure = lab_ / "out/comparison_figures/wave_speed_mm_per_min.svg";
  sheet("ketamine");
  ASSERT_THAT(Export({"--only", "report", "--metadata", "sheet.csv"}), EndsWithStatus(0));
  EXPECT_FALSE(std::filesystem::exists(figure));
  ASSERT_THAT(Export({"--only", "figures"}), EndsWithStatus(0));
  EXPECT_THAT(ContentsOf(figure), testing::HasSubstr(">ketamine<"));
  sheet("memantine");
  ASSERT_THAT(Export({"--only", "report", "--metadata", "sheet.csv"}), EndsWithStatus(0));
  EXPECT_THAT(ContentsOf(figure), testing::HasSubstr(">memantine<"));
}

TEST_F(ForAPaper, TheMovieIsH264ThatAnyPlayerTakesWithAFrameForEachOfTheFilms) {
  if (!IsInPath("ffprobe")) GTEST_SKIP() << "ffmpeg is not installed";
  ASSERT_THAT(Export({"--only", "movie"}), EndsWithStatus(0));
  const std::string said = Must(RunProgram(
      {.words = {"ffprobe", "-v", "error", "-count_frames", "-show_streams", wave_ / "movie.mp4"}}, {}));
  const int frames = VisibleFiles(lab_ / "season/m1/frames").size();
  for (const std::string& line : {std::string("codec_name=h264"), std::string("pix_fmt=yuv420p"),
                                  fmt::format("nb_read_frames={}", frames)})
    EXPECT_THAT(said, testing::HasSubstr(line + "\n"));
  // A browser can start to play before it has the whole file.
  const std::string movie = ContentsOf(wave_ / "movie.mp4");
  EXPECT_LT(movie.find("moov"), movie.find("mdat"));
}

TEST_F(ForAPaper, WithoutFfmpegTheMovieIsAnErrorOnlyIfNamedAndComesOnceItIsInstalled) {
  const std::string no_programs = "PATH=" + lab_.path().string();
  const Ended named = Export({"--only", "movie"}, {no_programs});
  EXPECT_THAT(named, EndsWithStatus(1));
  EXPECT_THAT(named.err, testing::HasSubstr("install"));
  const Ended all = Export({"--only", "all"}, {no_programs});
  EXPECT_THAT(all, EndsWithStatus(0));
  EXPECT_THAT(all.out, testing::HasSubstr("the movie is left out"));
  if (!IsInPath("ffmpeg")) GTEST_SKIP() << "ffmpeg is not installed";
  EXPECT_THAT(Export({"--only", "all"}).out, testing::Not(testing::HasSubstr("left out")));
  EXPECT_TRUE(std::filesystem::exists(wave_ / "movie.mp4"));
}

TEST_F(ForAPaper, AnFfmpegThatFailsFailsTheEventWithItsWords) {
  PutFile(lab_ / "ffmpeg", "#!/bin/sh\necho \"Unknown encoder 'libx264'\" >&2\nexit 1\n");
  std::filesystem::permissions(lab_ / "ffmpeg", std::filesystem::perms::owner_all);
  const Ended ended = Export({"--only", "movie"}, {"PATH=" + lab_.path().string()});
  EXPECT_THAT(ended, EndsWithStatus(1));
  EXPECT_THAT(ended.err, testing::HasSubstr("Unknown encoder 'libx264'"));
}

}  // namespace
}  // namespace swellgrid
