#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/formats/zip/memory_file.h"
#include "core/project/writing/project_writer.h"
#include "core/stack/find_stack.h"
#include "core/stack/stack.h"
#include "core/stack/time/stack_timing.h"
#include "tests/core/stack/time/movies.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The draft has 60 frames, and an event from frame 40 to 43.
class ProjectClock : public ::testing::Test {
 protected:
  Path frames() const { return draft.folder() / "frames"; }
  void SetRate(double fps) { draft.SetDefaults(fmt::format(R"("frames_per_sec": {})", fps)); }
  void SetOwnRate(double fps) {
    draft.SetSidecar(fmt::format(R"("metrics_settings": {{"frames_per_sec": {}}})", fps));
  }

  // As admission opens it.
  absl::Status Load(Overrides overrides = {}) {
    SG_ASSIGN_OR_RETURN(project, draft.Open(overrides));
    SG_ASSIGN_OR_RETURN(stack, FindStack(LocalFileSystem(), *project, {}));
    SG_ASSIGN_OR_RETURN(overrides.timing, TimingOf(stack.table));
    SG_ASSIGN_OR_RETURN(project, draft.Open(overrides));
    return project->CheckEvent(event()).status();
  }
  const Event& event() const { return project->events()[0]; }
  double SecondsOf(int frame, const Overrides& overrides = {}) {
    Must(Load(overrides));
    return event().calibration.clock().Seconds(FrameIndex(frame));
  }
  double LastSecondsOf(const std::vector<int>& numbers, const std::function<std::string(int)>& name) {
    std::filesystem::remove_all(frames());
    PutStills(frames(), numbers, name);
    SetRate(2);
    return SecondsOf(59);
  }
  void PutLateFrames() {
    std::vector<double> times;
    times.reserve(60);
    for (int i = 0; i < 60; ++i) times.push_back(100 + 2 * i + (i % 2) * 0.5);
    PutFile(frames() / "a.ome.tif", MovieOf(Counting(60), OmeWithTimes(times)));
  }
  void TakeWrittenProject(const ProjectAdditions& additions = {.run_json = "{}"}) {
    MemoryFile written;
    Must(WriteProject(LocalFileSystem(), *project, additions, written));
    PutFile(draft.folder() / "written.zip", written.contents());
    draft.entries() = EntriesOf(draft.folder() / "written.zip");
  }

  ProjectDraft draft;
  std::shared_ptr<const Project> project;
  FoundStack stack;
};

// 0 to 29, then every other number up to 88.
std::vector<int> WithGaps() {
  std::vector<int> numbers = Counting(30);
  for (const int number : Counting(30, 30, 2)) numbers.push_back(number);
  return numbers;
}

TEST_F(ProjectClock, AnEventsDefaultRateYieldsToTheProjectsButAnotherHolds) {
  PutFile(frames() / "a.tif", MovieOf(Counting(60)));
  SetRate(2);
  SetOwnRate(1);
  EXPECT_EQ(SecondsOf(40), 20);
  EXPECT_THAT(Must(project->CheckEvent(event())), IsEmpty());
  EXPECT_EQ(SecondsOf(40, {.desktop_rates = true}), 40);
  EXPECT_THAT(Must(project->CheckEvent(event())), ElementsAre(HasSubstr("--fps 2")));
  EXPECT_EQ(SecondsOf(40, {.fps = 1}), 40);
  SetOwnRate(4);
  EXPECT_EQ(SecondsOf(40), 10);
  EXPECT_THAT(Must(project->CheckEvent(event())),
              ElementsAre(AllOf(HasSubstr("4 frames/s"), HasSubstr("project's 2"))));
}

TEST_F(ProjectClock, AProjectsDefaultRateYieldsToOneThatAllItsEventsHave) {
  SetRate(1);
  SetOwnRate(4);
  EXPECT_EQ(Must(draft.Open())->calibration().fps, 4);
  EXPECT_EQ(Must(draft.Open({.desktop_rates = true}))->calibration().fps, 1);
  draft["events.json"].insert(1, R"({"event_id": "other", "global_start_idx": 2, "global_end_idx": 3}, )");
  EXPECT_EQ(Must(draft.Open())->calibration().fps, 1);
}

TEST_F(ProjectClock, RecordedTimesHoldIfTheRateIsAbsentTheDefaultOrAgrees) {
  PutLateFrames();
  EXPECT_EQ(SecondsOf(41), 82.5);
  for (const double fps : {1.0, 0.5, 0.515}) {
    SetRate(fps);
    EXPECT_EQ(SecondsOf(41), 82.5) << fps;
  }
}

TEST_F(ProjectClock, AnotherRateFailsWithBothUntilAnOptionDecides) {
  PutLateFrames();
  SetRate(0.6);
  EXPECT_THAT(ErrorOf(Load()),
              AllOf(HasSubstr("0.6 frames/s"), HasSubstr("give 0.49"), HasSubstr("--fps files")));
  EXPECT_EQ(SecondsOf(41, {.fps_from_files = true}), 82.5);
  EXPECT_EQ(SecondsOf(41, {.fps = 2}), 20.5);
  EXPECT_EQ(SecondsOf(42, {.desktop_rates = true}), 70);
  EXPECT_THAT(project->notices(), ElementsAre(HasSubstr("--fps files")));
  SetRate(0.5);
  SetOwnRate(3);
  EXPECT_THAT(ErrorOf(Load()), HasSubstr("3 frames/s"));
}

TEST_F(ProjectClock, TheWrittenProjectKeepsWhatAnOptionDecided) {
  PutLateFrames();
  SetRate(0.6);
  SetOwnRate(3);
  Must(Load({.fps = 1}));
  TakeWrittenProject();
  EXPECT_EQ(SecondsOf(41), 41);
  Must(Load({.fps_from_files = true}));
  TakeWrittenProject();
  EXPECT_EQ(SecondsOf(41), 82.5);
}

TEST_F(ProjectClock, EvenTimesThatWereRoundedChangeNothing) {
  std::vector<double> times;
  times.reserve(60);
  for (int i = 0; i < 60; ++i) times.push_back(std::round(i * 1000 / 30.0));
  PutFile(frames() / "a.ome.tif", MovieOf(Counting(60), OmeWithTimes(times, "ms")));
  SetRate(30);
  EXPECT_EQ(SecondsOf(41), 41 / 30.0);
  EXPECT_THAT(project->notices(), IsEmpty());
  EXPECT_THAT(stack.notices, IsEmpty());
}

TEST_F(ProjectClock, TimesThatAreAllAlikeAreNoClock) {
  PutFile(frames() / "a.ome.tif", MovieOf(Counting(60), OmeWithTimes(std::vector<double>(60))));
  SetRate(2);
  EXPECT_EQ(SecondsOf(41), 20.5);
  EXPECT_THAT(ErrorOf(Load({.fps_from_files = true})), HasSubstr("do not say when"));
}

TEST_F(ProjectClock, AClockThatStartsAgainInEachFileRunsOn) {
  std::vector<double> times;
  times.reserve(30);
  for (int i = 0; i < 30; ++i) times.push_back(2 * i + (i > 20 ? 7 : 0));
  for (const char* name : {"a.ome.tif", "b.ome.tif"})
    PutFile(frames() / name, MovieOf(Counting(30), OmeWithTimes(times)));
  EXPECT_EQ(SecondsOf(30), 67);
  EXPECT_EQ(SecondsOf(59), 132);
}

TEST_F(ProjectClock, TimeFollowsTheGapsInACounter) {
  const auto names = [](const char* pattern, int factor = 1, int first = 0) {
    return [=](int number) { return fmt::format(fmt::runtime(pattern), first + factor * number); };
  };
  EXPECT_EQ(LastSecondsOf(WithGaps(), names("t{:04}.tif")), 44);
  EXPECT_THAT(stack.notices, ElementsAre(HasSubstr("29 of 89 are missing")));
  EXPECT_EQ(SecondsOf(59, {.desktop_rates = true}), 29.5);
  EXPECT_THAT(stack.notices, ElementsAre(HasSubstr("desktop layout")));
  EXPECT_EQ(LastSecondsOf(WithGaps(), names("2026-03-02 slice 3 ({}).tif", 5, 2119)), 44);
  EXPECT_EQ(LastSecondsOf(WithGaps(), names("img_{:06}_40x.tif", 100)), 44);
  EXPECT_EQ(LastSecondsOf(WithGaps(), names("slice1.{}.tif")), 44);
  EXPECT_EQ(
      LastSecondsOf(WithGaps(),
                    [](int i) { return fmt::format("f{:03}_14-{:02}-{:02}.tif", i, i / 20, i * 3 % 60); }),
      44);
}

TEST_F(ProjectClock, TimeFollowsTheGapsAmongTimesOfDay) {
  std::vector<int> saved = Counting(45);
  for (const int number : Counting(15, 46, 3)) saved.push_back(number);
  const auto at = [](const char* pattern, int interval_ms) {
    return [=](int i) {
      const int ms = (14 * 3600 + 59 * 60 + 20) * 1000 + i * interval_ms;
      return fmt::format(fmt::runtime(pattern), ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000,
                         1'772'000'000'000 + ms);
    };
  };
  for (const char* pattern : {"{:02}{:02}{:02}{:03}.tif", "20260302_{:02}-{:02}-{:02}-{:03}.tif",
                              "m3 {:02}{:02}{:02}.{:03}.tif", "{4}.tif"}) {
    EXPECT_EQ(LastSecondsOf(saved, at(pattern, 500)), 44) << pattern;
    EXPECT_THAT(stack.notices, ElementsAre(HasSubstr("times follow the names")));
  }
  std::filesystem::remove_all(frames());
  PutStills(frames(), saved, at("s_{:02}{:02}{:02}.tif", 2000));
  EXPECT_THAT(ErrorOf(Load()), HasSubstr("files give 0.5"));
  SetRate(0.5);
  EXPECT_EQ(SecondsOf(59), 176);
  EXPECT_EQ(SecondsOf(59, {.fps = 0.25}), 352);
}

TEST_F(ProjectClock, AConstantStepOrATimeOfDayIsNoGap) {
  const auto at = [](const char* pattern, double interval) {
    return [=](int i) {
      const int second = 14 * 3600 + 59 * 60 + 20 + static_cast<int>(i * interval);
      return fmt::format(fmt::runtime(pattern), second / 3600, second / 60 % 60, second % 60);
    };
  };
  for (const char* pattern : {"{:02}{:02}{:02}.tif", "s_20260302_{:02}{:02}{:02}.tif",
                              "20260302{:02}{:02}{:02}.tif", "s {:02}-{:02}-{:02}.tif",
                              "{:02}.{:02}.{:02}.tif", "{:02}h{:02}m{:02}s.tif", "{:02}{:02}{:02}000.tif"}) {
    for (const double interval : {1.0, 1.5, 10.0, 60.0})
      EXPECT_EQ(LastSecondsOf(Counting(60), at(pattern, interval)), 29.5) << pattern << interval;
  }
  EXPECT_EQ(LastSecondsOf(Counting(60, 5, 5), [](int i) { return fmt::format("t{}.tif", i); }), 29.5);
  EXPECT_EQ(LastSecondsOf(Counting(60), [](int i) { return fmt::format("{}ms.tif", 500 * i + i * i % 23); }),
            29.5);
  EXPECT_EQ(LastSecondsOf(Counting(60), [](int i) { return fmt::format("t_{}s.tif", i * 3 / 2); }), 29.5);
  EXPECT_EQ(LastSecondsOf(Counting(60), [](int i) { return fmt::format("run{}_{:03}.tif", i / 20, i % 20); }),
            29.5);
  EXPECT_EQ(LastSecondsOf(Counting(60), [](int i) { return fmt::format("{}.{:03}.tif", i / 20, i % 20); }),
            29.5);
  EXPECT_EQ(
      LastSecondsOf(Counting(60), [](int i) { return fmt::format("t{:03}{}.tif", i, i == 9 ? "_KCl" : ""); }),
      29.5);
  EXPECT_EQ(LastSecondsOf(Counting(60), [](int i) { return fmt::format("c{:03}.tif", i); }), 29.5);
  EXPECT_EQ(LastSecondsOf(Counting(60), [](int i) { return fmt::format("a_z{:03}.tif", i); }), 29.5);
  EXPECT_THAT(stack.notices, IsEmpty());
}

TEST_F(ProjectClock, DecimalsThatTheDesktopShuffledAreRefused) {
  PutStills(frames(), Counting(60), [](int i) { return fmt::format("{:g}.tif", i / 4.0); });
  EXPECT_THAT(ErrorOf(Load()), HasSubstr("not in the order of time"));
}

TEST_F(ProjectClock, PagesThatAlternateAreRefusedUntilAChannelIsPicked) {
  PutFile(frames() / "a.tif",
          MovieOf(Counting(60), "ImageJ=1.54f\nimages=60\nchannels=2\nframes=30\nfinterval=4\n"));
  draft.SetNumberedMasks(60);
  EXPECT_THAT(ErrorOf(Load()),
              AllOf(HasSubstr("2 channels"), HasSubstr("--channel N"), HasSubstr("2 is channel 2")));
  EXPECT_THAT(ErrorOf(Load({.channel_number = 3})), HasSubstr("it has 2 channels"));
  Must(Load({.desktop_rates = true}));
  EXPECT_THAT(stack.notices, ElementsAre(HasSubstr("--channel N")));

  EXPECT_EQ(SecondsOf(20, {.channel_number = 2}), 80);
  TakeWrittenProject();
  Must(Load());
  EXPECT_EQ(event().frames, (FrameRange{FrameIndex(20), FrameIndex(21)}));
  EXPECT_EQ(event().baseline.size(), 15);
  EXPECT_EQ(stack.table.frames(20).name(), "a.tif_p0041");
  const std::vector<BitMask> masks = ComposedMasks(*project, event(), event().frames);
  EXPECT_EQ(masks[0].Bounds().x, 41);
  EXPECT_EQ(masks[1].Bounds().x, 43);
}

TEST_F(ProjectClock, FilesThatAlternateAreChannelsToo) {
  for (const auto& [first, second] :
       {std::pair("ch1", "ch2"), {"GFP", "RFP"}, {"left", "right"}, {"470nm", "530nm"}}) {
    std::filesystem::remove_all(frames());
    PutStills(frames(), Counting(60), [&, a = first, b = second](int i) {
      return fmt::format("t{:03}_{}.tif", i / 2, i % 2 == 0 ? a : b);
    });
    EXPECT_THAT(ErrorOf(Load()), HasSubstr("--channel N")) << first;
    Must(Load({.channel_number = 2}));
    EXPECT_EQ(stack.table.frames(3).name(), fmt::format("t003_{}.tif", second));
  }
}

TEST_F(ProjectClock, ChannelsThatFollowOneAnotherAreMeasuredAsTheyAre) {
  PutStills(frames(), Counting(60), [](int i) { return fmt::format("Ch{}_{:03}.tif", 1 + i / 30, i % 30); });
  SetRate(2);
  EXPECT_EQ(SecondsOf(43) - SecondsOf(40), 1.5);
  EXPECT_THAT(ErrorOf(Load({.channel_number = 1})), HasSubstr("none of its frames"));
}

TEST_F(ProjectClock, AJobsSliceOfTheTableGivesTheSameEvent) {
  PutLateFrames();
  Must(Load());
  const auto plain = Must(draft.Open());
  const StackTiming timing = Must(TimingOf(SliceOf(stack.table, event().baseline_and_frames())));
  const Event timed = Must(plain->OnStack(plain->events()[0], timing));
  EXPECT_EQ(timed.calibration.fps, event().calibration.fps);
  EXPECT_EQ(timed.calibration.clock().Seconds(FrameIndex(41)), 82.5);
  EXPECT_EQ(Must(plain->EventDigest(timed)), Must(project->EventDigest(event())));
}

TEST_F(ProjectClock, ALastPageThatPointsPastTheEndIsReadWithANotice) {
  std::string file = PlainTiff(std::string(420, 'a'), {{256, 70}, {257, 6}}, 60);
  PutFile(frames() / "a.tif", file.replace(file.size() - 4, 4, LittleEndian(file.size() + 8, 4)));
  Must(Load());
  EXPECT_THAT(stack.notices, ElementsAre(AllOf(HasSubstr("a.tif"), HasSubstr("whole"))));
  PutFile(frames() / "a.tif", file.substr(0, file.size() - 200));
  EXPECT_THAT(ErrorOf(Load()), HasSubstr("cut short"));
}

TEST_F(ProjectClock, FilesThatCameIntoTheFolderLaterArePassedOverIfOnlyOneStackFits) {
  PutFile(frames() / "slice1.tif", MovieOf(Counting(60)));
  PutFile(frames() / "slice2.tif", MovieOf(Counting(9)));
  PutFile(frames() / "graticule.tif", TiffOf({Noise({3, 3}, 1, 0, 9)}));
  Must(Load());
  EXPECT_EQ(stack.table.frames(59).name(), "slice1.tif_p0059");
  EXPECT_THAT(stack.notices, ElementsAre(HasSubstr("only slice1.tif fits")));
  PutFile(frames() / "slice2.tif", MovieOf(Counting(60)));
  EXPECT_THAT(ErrorOf(Load()), HasSubstr("all frames must have one size"));
}

TEST_F(ProjectClock, MicroManagersListOfTimesIsEmbeddedWithTheFrames) {
  const auto name = [](int i) { return fmt::format("img_{:09}_Default_000.tif", i); };
  PutStills(frames(), Counting(60), name);
  ProjectAdditions additions{.run_json = "{}", .times_to_embed = frames() / "metadata.txt"};
  std::string list = "{";
  for (int i = 0; i < 60; ++i) {
    list += fmt::format(R"("FrameKey-{}-0-0": {{"FileName": "{}", "ElapsedTime-ms": {}}},)", i, name(i),
                        2000 * i + i % 2 * 500);
    additions.sources_to_embed.push_back(frames() / name(i));
  }
  PutFile(*additions.times_to_embed, list);
  EXPECT_EQ(SecondsOf(41), 82.5);
  TakeWrittenProject(additions);
  std::filesystem::remove_all(frames());
  EXPECT_EQ(SecondsOf(41), 82.5);
}

TEST_F(ProjectClock, AFolderThatTwoStoredPathsFallBackToIsAmbiguous) {
  PutFile(frames() / "a.tif", MovieOf(Counting(60)));
  const auto stored_at = [&](const char* folder) {
    draft["stack.json"] = fmt::format(
        R"({{"input_dir": "{}", "frame_count": 60, "frame_height": 6, "frame_width": 70}})", folder);
    return ZipOf(draft.entries());
  };
  PutFile(draft.folder() / "copy.swell", stored_at("d:/Mouse1/frames/"));
  PutFile(draft.folder() / "elsewhere.swell", stored_at("D:/mouse3/other"));
  stored_at(R"(D:\\mouse1\\frames)");
  Must(Load());
  PutFile(draft.folder() / "second.swell", stored_at("D:/mouse2/frames"));
  stored_at(R"(D:\\mouse1\\frames)");
  EXPECT_THAT(ErrorOf(Load()),
              AllOf(HasSubstr("ambiguous"), HasSubstr("second.swell"), HasSubstr("--stack")));
  Must(FindStack(LocalFileSystem(), *project, {.stack = frames()}));
}

}  // namespace
}  // namespace swellgrid
