#include "core/stack/recording/recording.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/base/json.h"
#include "core/formats/video/ffmpeg.h"
#include "core/stack/find_stack.h"
#include "core/stack/frame_reader.h"
#include "core/stack/recording/film_reader.h"
#include "core/stack/recording/frame_file.h"
#include "core/stack/recording/recording_search.h"
#include "tests/core/stack/time/movies.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Recordings : public ::testing::Test {
 protected:
  Path In(const Path& name) const { return draft.folder() / "day" / name; }
  RecordingSearch Search(const Path& name = "") const {
    return FindRecordings(LocalFileSystem(), In(name), ".export");
  }
  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const FoundRecording& found : Search().recordings) names.push_back(found.name.string());
    return names;
  }
  absl::StatusOr<Recording> One(const Path& name = "") const {
    const RecordingSearch search = Search(name);
    if (search.recordings.size() != 1) return BadInput("there are {} recordings", search.recordings.size());
    SG_RETURN_IF_ERROR(search.recordings[0].fault);
    return ListRecording(LocalFileSystem(), search.recordings[0].place, settings);
  }
  // A project that is made for the recording must find the same frames and times.
  void ExpectProjectFinds(const Recording& recording) {
    draft["stack.json"] = recording.stack_json;
    draft["events.json"] = "[]";
    draft["manifest.json"] =
        Json{{"metadata", {{"global_metrics_defaults", *recording.calibration.settings}}}}.dump();
    EXPECT_EQ(Must(FindStack(LocalFileSystem(), *Must(draft.Open()), {})).table.DebugString(),
              recording.table.DebugString());
  }
  void Clear() const { std::filesystem::remove_all(In("")); }

  ProjectDraft draft;
  v1::Settings settings;
};

// The first pixel of each frame.
std::vector<int> LevelsOf(const v1::FrameTable& table) {
  const auto stack = Must(Stack::Open(LocalFileSystem(), table, v1::CHANNEL_LUMA));
  FrameReader reader(*stack);
  const Buffer pixels(stack->format().bytes());
  std::vector<int> levels;
  for (int i = 0; i < table.frames_size(); ++i) {
    Must(reader.Read(FrameIndex(table.first_frame() + i), pixels.bytes()));
    levels.push_back(static_cast<int>(ValuesOf({stack->format(), pixels.data()})[0]));
  }
  return levels;
}

TEST_F(Recordings, ASeasonHasOneForEachMovieAndSeriesAndNoneInAnExport) {
  for (const char* name : {"m1/slice10.tif", "m1/slice2.tif", "old/a.tif", ".trash/a.tif"})
    PutFile(In(name), MovieOf(Counting(9, 0, 9)));
  PutFile(In("old/.export"), "");
  PutStills(In("m2"), Counting(9), [](int i) { return fmt::format("img{}.tif", i); });
  PutStills(In("m3"), Counting(18), [](int i) { return fmt::format("slice{}_{:03}.tif", 1 + i / 9, i % 9); });
  EXPECT_THAT(Names(),
              ElementsAre("m1/slice2.tif", "m1/slice10.tif", "m2", "m3/slice1_000.tif", "m3/slice2_000.tif"));
  EXPECT_FALSE(Search().is_one_recording);
  EXPECT_TRUE(Search("m2").is_one_recording);
  EXPECT_FALSE(Search("m1").is_one_recording);
  PutFile(In("m4/film.tif"), MovieOf(Counting(9, 0, 9)));
  EXPECT_TRUE(Search("m4").is_one_recording);
  EXPECT_TRUE(Must(One("m2")).desktop_reads_it);
  ExpectProjectFinds(Must(One("m2")));
  EXPECT_FALSE(Must(One("m1/slice2.tif")).desktop_reads_it);
  ExpectProjectFinds(Must(One("m1/slice2.tif")));
}

TEST_F(Recordings, ImageJsSignedPixelsHaveTheirTrueValuesExceptInTheDesktopLayout) {
  std::vector pages(3, Noise(ProjectDraft::kSize, 1, 0, 0));
  const int shown[] = {-5, 0, 1000};
  for (int i = 0; i < 3; ++i) pages[i].values.assign(pages[i].values.size(), shown[i] + 32768);
  PutFile(In("a.tif"),
          TiffOf(pages, {.bits = 16, .description = "ImageJ=1.53t\nimages=3\ncf=0\nc0=-32768.0\nc1=1.0\n"}));
  const Recording recording = Must(One());
  EXPECT_THAT(LevelsOf(recording.table), ElementsAre(-5, 0, 1000));
  EXPECT_EQ(Json::parse(recording.stack_json)["dtype"], "uint16");
  settings.set_fps(2);
  ExpectProjectFinds(Must(One()));

  settings.set_layout(v1::LAYOUT_DESKTOP);
  EXPECT_THAT(LevelsOf(Must(One()).table), ElementsAre(32763, 32768, 33768));
  EXPECT_THAT(Must(One()).notices, Contains(HasSubstr("32,768 added")));
}

TEST_F(Recordings, OptionsGoBeforeWhatTheFileStates) {
  PutFile(In("a.tif"),
          MovieOf(Counting(4), R"(<OME><Pixels SizeT="4" TimeIncrement="2" PhysicalSizeX="25"/></OME>)"));
  EXPECT_EQ(Must(One()).calibration.fps, 0.5);
  EXPECT_EQ(Must(One()).calibration.px_per_mm, 40);
  settings.set_fps(3);
  settings.set_px_per_mm(7);
  EXPECT_EQ(Must(One()).calibration.fps, 3);
  EXPECT_EQ(Must(One()).calibration.px_per_mm, 7);
  ExpectProjectFinds(Must(One()));
}

TEST_F(Recordings, ChannelsAsPagesSeriesOrMoviesNeedOneToBePicked) {
  const auto expect_second = [&](const std::string& name) {
    settings.set_channel_number(0);
    EXPECT_THAT(ErrorOf(One()), AllOf(HasSubstr("2 channels"), HasSubstr("--channel N"))) << name;
    settings.set_channel_number(2);
    const Recording recording = Must(One());
    EXPECT_EQ(recording.table.frame_count(), 9);
    EXPECT_EQ(recording.table.frames(1).name(), name);
    EXPECT_EQ(recording.table.timing(), v1::TIMING_EVEN);
    ExpectProjectFinds(recording);
    Clear();
  };
  PutFile(In("a.tif"), MovieOf(Counting(18), "ImageJ=1\nimages=18\nchannels=2\nframes=9\n"));
  expect_second("a.tif_p0003");
  PutStills(In(""), Counting(18),
            [](int i) { return fmt::format("TSeries-001_Cycle00001_Ch{}_{:06}.tif", 1 + i / 9, 1 + i % 9); });
  expect_second("TSeries-001_Cycle00001_Ch2_000002.tif");
  PutStills(In(""), Counting(18),
            [](int i) { return fmt::format("img_{:09}_{}_000.tif", i % 9, i < 9 ? "Fura" : "Phase"); });
  expect_second("img_000000001_Phase_000.tif");
  PutStills(In(""), Counting(27), [](int i) {
    return fmt::format("s_{}_t{}.TIF", std::array{"w1GFP", "w2Trans 530", "w1GFP_thumb"}.at(i / 9),
                       1 + i % 9);
  });
  expect_second("s_w2Trans 530_t2.TIF");
  for (const char* name : {"C1-a.tif", "C2-a.tif"}) PutFile(In(name), MovieOf(Counting(9)));
  expect_second("C2-a.tif_p0001");
  for (int i = 0; i < 9; ++i)
    PutFile(In(fmt::format("t{}.tif", i)), MovieOf({1, 2}, "ImageJ=1\nimages=2\nchannels=2\n"));
  expect_second("t1.tif_p0001");
}

TEST_F(Recordings, PartsAreJoinedIfTheirNamesOrPicturesSaySo) {
  for (const std::vector<const char*>& names :
       {std::vector{"s_MMStack_Pos0.ome.tif", "s_MMStack_Pos0_1.ome.tif", "s_MMStack_Pos0_2.ome.tif"},
        {"f_00001_00001.tif", "f_00001_00002.tif", "f_00001_00003.tif"},
        {"s.tif", "s_X2.tif", "s_X3.tif"},
        {"s part 9.tif", "s part 10.tif", "s part 11.tif"}}) {
    Clear();
    for (int i = 0; i < 3; ++i) PutFile(In(names[i]), MovieOf({50 * i, 50 * i + 1}));
    EXPECT_THAT(LevelsOf(Must(One()).table), ElementsAre(0, 1, 50, 51, 100, 101));
    EXPECT_EQ(Must(One(names[1])).table.frame_count(), 6);
    std::filesystem::remove(In(names[1]));
    EXPECT_THAT(ErrorOf(One()), HasSubstr("is missing")) << names[1];
  }
  for (const char* form : {"film_{}.tif", "film_{}of2.tif", "film_part{}_20x.tif"}) {
    Clear();
    const auto name = [&](int i) { return fmt::format(fmt::runtime(form), i + 1); };
    for (int i = 0; i < 2; ++i) PutFile(In(name(i)), MovieOf(Counting(9, 9 * i)));
    EXPECT_EQ(LevelsOf(Must(One()).table), Counting(18));
    for (int i = 0; i < 2; ++i) PutFile(In(name(i)), MovieOf({5, 6, 40, 6, 5}));
    EXPECT_THAT(Names(), ElementsAre(name(0), name(1)));
  }
}

TEST_F(Recordings, PartsAreJoinedIfTheirClockRunsOnButPositionsNever) {
  PutFile(In("a1.tif"), MovieOf({0, 0}, OmeWithTimes({0, 2})));
  PutFile(In("a2.tif"), MovieOf({99, 99}, OmeWithTimes({5, 7})));
  PutFile(In("a3.tif"), MovieOf({99, 99}, OmeWithTimes({600, 602})));
  for (const char* name : {"s_MMStack_Pos0.ome.tif", "s_MMStack_Pos1.ome.tif"})
    PutFile(In(name), MovieOf({1, 1}));
  EXPECT_THAT(Names(), ElementsAre("a1.tif", "a3.tif", "s_MMStack_Pos0.ome.tif", "s_MMStack_Pos1.ome.tif"));
  EXPECT_EQ(Must(One("a1.tif")).calibration.clock().Seconds(2), 5);
  ExpectProjectFinds(Must(One("a1.tif")));
}

TEST_F(Recordings, DecimalSecondsAreInTheOrderOfTheirValues) {
  PutStills(In(""), Counting(12, 39), [](int i) { return fmt::format("{:g}.tif", i / 4.0); });
  const std::vector<std::string> names = FrameNamesOf(Must(One()).table);
  EXPECT_THAT(std::vector(names.begin(), names.begin() + 4),
              ElementsAre("9.75.tif", "10.tif", "10.25.tif", "10.5.tif"));
  ExpectProjectFinds(Must(One()));
}

TEST_F(Recordings, ACounterThatRollsOverGoesOn) {
  for (const int lowest : {0, 1}) {
    Clear();
    PutStills(In(""), Counting(10, 9995),
              [&](int i) { return fmt::format("IMG_{:04}.tif", i < 10000 ? i : i - 10000 + lowest); });
    const Recording recording = Must(One());
    EXPECT_EQ(recording.table.frames(0).name(), "IMG_9995.tif");
    EXPECT_EQ(recording.table.frames(5).name(), fmt::format("IMG_000{}.tif", lowest));
    EXPECT_EQ(recording.table.timing(), v1::TIMING_EVEN);
  }
  Clear();
  PutStills(In(""), Counting(70), [](int i) { return fmt::format("{:02}.tif", i < 30 ? i : i + 30); });
  EXPECT_THAT(ErrorOf(One()), HasSubstr("either frames were lost there, or the counter rolled over"));
}

TEST_F(Recordings, TimesOfDayRunOnPastMidnight) {
  for (const char* mark : {"", "-"}) {
    Clear();
    PutStills(In(""), Counting(10, 86380, 5), [&](int i) {
      return fmt::format("s_{1:02}{0}{2:02}{0}{3:02}.tif", mark, i / 3600 % 24, i / 60 % 60, i % 60);
    });
    const v1::FrameTable table = Must(One()).table;
    EXPECT_EQ(table.frames(0).name(), fmt::format("s_23{0}59{0}40.tif", mark));
    EXPECT_EQ(table.frames(4).name(), fmt::format("s_00{0}00{0}00.tif", mark));
  }
}

TEST_F(Recordings, FramesThatAreNamedByTheirTimeAreOneEvenFilmInItsOrder) {
  const auto clock = [](const char* form, int start_sec, bool of_twelve_hours) {
    return [=](int i) {
      const int sec = start_sec + i, hour = sec / 3600;
      return fmt::format(fmt::runtime(form), of_twelve_hours ? (hour + 11) % 12 + 1 : hour, sec / 60 % 60,
                         sec % 60, hour < 12 ? "AM" : "PM");
    };
  };
  constexpr int kBeforeOne = 13 * 3600 - 70;
  for (const auto& name : std::vector<std::function<std::string(int)>>{
           clock("Image 2026-03-02 at {}.{:02}.{:02} {}.tif", kBeforeOne, true),
           clock("s_{:02}-{:02}-{:02}-{}.tif", kBeforeOne - 3600, true),
           clock("s_{:02}{:02}{:02}{}.tif", kBeforeOne, true),
           clock("s_{:02}-{:02}-{:02}.tif", kBeforeOne, true),
           clock("2026-3-2-{}-{}-{}.tif", kBeforeOne - 3 * 3600, false),
           [](int i) { return fmt::format("14-{}-{}-{}.tif", 9 + i / 120, i / 2 % 60, i % 2 * 500 + 7); },
           [](int i) { return fmt::format("{}m{:02}s{:03}.tif", i / 120, i / 2 % 60, i % 2 * 500); },
           [](int i) {
             return fmt::format("{}{}.tif", i / 4, std::array{"", ",25", ",5", ",75"}.at(i % 4));
           }}) {
    SCOPED_TRACE(name(1));
    Clear();
    PutStills(In(""), Counting(160), name);
    std::vector<std::string> names;
    std::ranges::transform(Counting(160), std::back_inserter(names), name);
    const absl::StatusOr<Recording> recording = One();
    ASSERT_TRUE(recording.ok()) << recording.status();
    EXPECT_EQ(FrameNamesOf(recording->table), names);
    EXPECT_EQ(recording->table.timing(), v1::TIMING_EVEN);
  }
}

TEST_F(Recordings, FilmsInOneFolderAreToldApartByTheirStartOrByANumberBesideEachFramesTime) {
  // From the film's number, its start, the frame's number and the frame's time.
  for (const char* form :
       {"fc2_save_2026-03-02-{1}-{2:04}.tif", "Basler_20260302_{1}123_{2:03}.tif", "temp-03022026{1}-{2}.tif",
        "slice{0}_{3}.tif", "slice{0}_20260302_{3}.tif", "{3}_slice{0}.tif"}) {
    SCOPED_TRACE(form);
    Clear();
    PutStills(In(""), Counting(40), [&](int i) {
      const int start = i < 20 ? 141502 : 153011;
      return fmt::format(fmt::runtime(form), 1 + i / 20, start, i % 20, start + i % 20);
    });
    const RecordingSearch search = Search();
    ASSERT_EQ(search.recordings.size(), 2);
    for (const FoundRecording& found : search.recordings)
      EXPECT_EQ(Must(ListRecording(LocalFileSystem(), found.place, settings)).table.frame_count(), 20);
  }
  Clear();
  PutStills(In(""), Counting(80), [](int i) {
    return fmt::format("{}_{}.tif", std::array{145958, 145959, 150000, 150001}.at(i / 20), i % 20);
  });
  EXPECT_EQ(Must(One()).table.frame_count(), 80);
  Clear();
  PutStills(In(""), Counting(120),
            [](int i) { return fmt::format("1430{:02}_z{}.tif", 5 * (i / 10), i % 10); });
  EXPECT_THAT(ErrorOf(One()), HasSubstr("10 slices"));
}

TEST_F(Recordings, OrdinaryNamesAreNotTakenForClocksSignsOrThumbnails) {
  const auto frames_of_each = [&](int count, const std::function<std::string(int)>& name) {
    Clear();
    PutStills(In(""), Counting(count), name);
    std::vector<int> frames;
    for (const FoundRecording& found : Search().recordings) {
      EXPECT_TRUE(found.fault.ok()) << found.fault;
      frames.push_back(Must(ListRecording(LocalFileSystem(), found.place, settings)).table.frame_count());
    }
    return frames;
  };
  EXPECT_THAT(frames_of_each(120, [](int i) { return fmt::format("m3_{}_{}.tif", 1 + i / 60, i % 60); }),
              ElementsAre(60, 60));
  EXPECT_THAT(frames_of_each(60, [](int i) { return fmt::format("img_1430{:02}_{:04}.tif", i / 10 * 5, i); }),
              ElementsAre(60));
  EXPECT_THAT(frames_of_each(40,
                             [](int i) {
                               return fmt::format("slice_{}{:02}.tif", i < 20 ? "0302_2359" : "0303_0000",
                                                  (40 + i) % 60);
                             }),
              ElementsAre(40));
  EXPECT_THAT(
      frames_of_each(24, [](int i) { return fmt::format("ttx_{}min_{:03}.tif", i < 12 ? -10 : 10, i % 12); }),
      ElementsAre(12, 12));
  EXPECT_THAT(frames_of_each(12, [](int i) { return fmt::format("m1_thumb_stim_{:03}.tif", i); }),
              ElementsAre(12));
}

TEST_F(Recordings, APauseInMinutesThatCountFromZeroIsNoMidnight) {
  std::vector<int> seconds = Counting(48, 0, 30);
  seconds.erase(seconds.begin() + 10, seconds.begin() + 16);
  PutStills(In(""), seconds, [](int sec) { return fmt::format("14-{:02}-{:02}.tif", sec / 60, sec % 60); });
  EXPECT_EQ(Must(One()).table.frames(0).name(), "14-00-00.tif");
}

TEST_F(Recordings, TwoNamesForEachSecondAreNotTwoFilms) {
  PutStills(In(""), Counting(40),
            [](int i) { return fmt::format("IMG_1459{:02}{}.tif", i / 2, i % 2 == 0 ? "" : "(1)"); });
  for (const FoundRecording& found : Search().recordings)
    EXPECT_THAT(Message(found.fault), HasSubstr("named by the same time"));
  EXPECT_FALSE(Search().recordings.empty());
}

TEST_F(Recordings, FramesBeforeATriggerAreNotAFilmOfTheirOwn) {
  PutStills(In(""), Counting(20, -10), [](int i) { return fmt::format("t_{}.tif", i); });
  EXPECT_THAT(Message(Search().recordings.at(0).fault), HasSubstr("numbers below zero"));
}

TEST_F(Recordings, PicturesThatTakeTurnsAreChannelsThoughNoFileSaysSo) {
  std::vector<int> levels, flicker;
  for (int i = 0; i < 10; ++i) {
    levels.insert(levels.end(), {40, 200 + i});
    flicker.insert(flicker.end(), {200, 210});
  }
  PutFile(In("flicker.tif"), MovieOf(flicker));
  EXPECT_EQ(Must(One("flicker.tif")).table.frame_count(), 20);
  PutFile(In("a.tif"), MovieOf(levels, "ImageJ=1\nimages=20\nframes=20\nfinterval=0.25\n"));
  EXPECT_THAT(ErrorOf(One("a.tif")), AllOf(HasSubstr("2 channels"), HasSubstr("--channel N")));
  settings.set_channel_number(2);
  EXPECT_EQ(LevelsOf(Must(One("a.tif")).table), Counting(10, 200));
  EXPECT_EQ(Must(One("a.tif")).calibration.fps, 2);
  ExpectProjectFinds(Must(One("a.tif")));
  // A lost frame does not swap them.
  for (int i = 0; i < 20; ++i) {
    if (i != 16) PutFile(In(fmt::format("frames/{}.tif", i)), MovieOf({levels[i]}));
  }
  EXPECT_EQ(LevelsOf(Must(One("frames")).table), Counting(10, 200));
  // Without a counter it would.
  levels.erase(levels.begin() + 16);
  PutFile(In("lost.tif"), MovieOf(levels));
  EXPECT_THAT(ErrorOf(One("lost.tif")), HasSubstr("out of turn"));
}

TEST_F(Recordings, EachFilmOfAnOmeFileHasItsOwnRateAndScale) {
  PutFile(In("a.tif"),
          MovieOf(Counting(8),
                  R"(<OME><Image><Pixels SizeT="4" TimeIncrement="2" PhysicalSizeX="25"/></Image>)"
                  R"(<Image><Pixels SizeT="4" TimeIncrement="0.5" PhysicalSizeX="10"/></Image></OME>)"));
  for (const auto& [number, fps, px_per_mm] : {std::tuple(1, 0.5, 40), {2, 2, 100}}) {
    settings.set_channel_number(number);
    EXPECT_EQ(Must(One()).calibration.fps, fps);
    EXPECT_EQ(Must(One()).calibration.px_per_mm, px_per_mm);
  }
}

TEST_F(Recordings, ANoticeNamesThoseThatRunOnUnderOtherNames) {
  const auto put = [&](const std::function<std::string(int)>& name, int jump) {
    Clear();
    for (int i = 0; i < 20; ++i) PutFile(In(name(i)), MovieOf({100 + i + (i < 10 ? 0 : jump)}));
  };
  const auto renamed = [](int i) { return fmt::format("{}_{:03}.tif", i < 10 ? "rest" : "KCl", i); };
  put(renamed, 0);
  EXPECT_THAT(Search().notices, ElementsAre(HasSubstr("KCl_010.tif starts as rest_000.tif ends")));
  put(renamed, 30);
  EXPECT_THAT(Search().notices, ElementsAre());
  put([](int i) { return fmt::format("{}/{}.tif", i / 10, i); }, 0);
  EXPECT_THAT(Search().notices, ElementsAre(HasSubstr("1 starts as 0 ends")));
  Clear();
  PutFile(In("s1a.tif"), MovieOf(Counting(9)));
  PutFile(In("s1b.tif"), MovieOf(Counting(9, 9)));
  for (const char* name : {"v_part1.avi", "v_part2.avi", "w1.avi", "w2.avi"}) PutFile(In(name), "");
  EXPECT_THAT(Search().notices, ElementsAre(HasSubstr("v_part1.avi and v_part2.avi are named as parts"),
                                            HasSubstr("s1b.tif starts as s1a.tif ends")));
}

TEST_F(Recordings, ALastFileThatWasNotFinishedCostsOnlyItself) {
  PutStills(In(""), Counting(9), [](int i) { return fmt::format("img_{}.tif", i); });
  for (const size_t bytes : {0, 20}) {
    PutFile(In("img_9.tif"), ContentsOf(In("img_0.tif")).substr(0, bytes));
    EXPECT_EQ(Must(One()).table.frame_count(), 9);
    EXPECT_THAT(Must(One()).notices, ElementsAre(HasSubstr("img_9.tif")));
    ExpectProjectFinds(Must(One()));
  }
  PutFile(In("img_9.tif"), "no picture");
  EXPECT_THAT(ErrorOf(One()), HasSubstr("img_9.tif"));
  PutFile(In("img_9.tif"), "");
  PutFile(In("img_4.tif"), "");
  EXPECT_THAT(ErrorOf(One()), HasSubstr("img_4.tif"));
}

TEST_F(Recordings, OtherSuffixesOfTiffAndVideoAreNamedWithTheirRemedy) {
  PutFile(In("a.ome.btf"), "x");
  PutFile(In("v/b.WMV"), "x");
  EXPECT_THAT(ErrorOf(One("a.ome.btf")), HasSubstr("rename it to end in .tif"));
  EXPECT_THAT(ErrorOf(One("v")), AllOf(HasSubstr("ffmpeg -i"), HasSubstr("b.mkv")));
  PutFile(In("v/b.mkv"), "x");
  EXPECT_THAT(Names(), ElementsAre("a.ome.btf", "v/b.mkv"));
  PutFile(In("v/b.nd2"), "x");
  EXPECT_THAT(Names(), Contains("v/b.nd2"));
}

TEST_F(Recordings, MicroManagersListGivesTimesAndScaleAsFarAsItGoes) {
  const auto name = [](int i) { return fmt::format("img_{:09}_Default_000.tif", i); };
  PutStills(In(""), Counting(9), name);
  for (const char* entry :
       {"\"FrameKey-{0}-0-0\": {{\n\"FileName\": \"{1}\",\n\"ElapsedTime-ms\": {2}\n}},\n",
        "\"Coords-Default/{1}\": {{\"time\": {0}}},\n\"Metadata-Default/{1}\": {{\"ElapsedTime-ms\": "
        "{2}}},\n"}) {
    std::string list = "{\n\"Summary\": {\"PixelSize_um\": 25},\n";
    for (int i = 0; i < 9; ++i)
      list += fmt::format(fmt::runtime(entry), i, name(i), 2000 * i + (i > 3 ? 5000 : 0));
    PutFile(In("metadata.txt"), list.substr(0, list.size() - 6));
    const Recording recording = Must(One());
    EXPECT_EQ(recording.calibration.px_per_mm, 40);
    EXPECT_EQ(recording.calibration.clock().Seconds(4), 13);
    EXPECT_EQ(recording.calibration.clock().Seconds(8), 21);
    ExpectProjectFinds(recording);
  }
}

TEST_F(Recordings, ASnapshotIsPassedOverByName) {
  PutStills(In(""), Counting(9), [](int i) { return fmt::format("img_{:04}.tif", i); });
  for (const char* stray : {"graticule 4x.tif", "img_0003 copy.tif"})
    PutFile(In(stray), TiffOf({Noise({3, 3}, 1, 0, 9)}));
  EXPECT_THAT(Search().notices,
              ElementsAre(AllOf(HasSubstr("graticule 4x.tif"), HasSubstr("img_0003 copy.tif"))));
  EXPECT_EQ(Must(One()).table.frame_count(), 9);
  ExpectProjectFinds(Must(One()));
  EXPECT_THAT(ErrorOf(One("img_0001.tif")), HasSubstr("name their folder"));
}

TEST_F(Recordings, AHeaderThatPromisesMoreFramesGivesThoseThatThereAre) {
  PutFile(In("a.tif"), MovieOf(Counting(5), "ImageJ=1\nimages=9\nframes=9\n"));
  EXPECT_THAT(Must(One()).notices, Contains(HasSubstr("5 of the 9")));
  const std::string one_directory =
      TiffOf({Noise({30, 40}, 1, 0, 255)}, {.description = "ImageJ=1\nimages=9\n"});
  PutFile(In("a.tif"), WithValue(one_directory, 257, 10));
  EXPECT_EQ(Must(One()).table.frame_count(), 3);
  EXPECT_THAT(Must(One()).notices, Contains(HasSubstr("3 of its 9")));
}

TEST_F(Recordings, AVendorsFileIsNamedWithItsCommandUntilItIsConverted) {
  PutFile(In("it's.ND2"), "x");
  EXPECT_THAT(ErrorOf(One()),
              AllOf(HasSubstr("Nikon's ND2"), HasSubstr("bfconvert"), HasSubstr("it'\\''s.ome.tif'")));
  PutFile(In("it's.ome.tif"), MovieOf({1, 2}));
  EXPECT_THAT(Names(), ElementsAre("it's.ome.tif"));
}

TEST_F(Recordings, FramesAsFilesKeepTheClock) {
  PutFile(In("late/a.tif"), MovieOf(Counting(8), OmeWithTimes({3, 4.1, 6, 7, 8.25, 9, 11, 12})));
  PutStills(In("lost"), {3, 4, 5, 9, 10, 11, 12, 14}, [](int i) { return fmt::format("{}.tif", i); });
  settings.set_px_per_mm(1);
  for (const std::string name : {"late", "lost"}) {
    const v1::FrameTable table = Must(One(name)).table;
    const std::vector<uint8_t> pixels(ProjectDraft::kSize.pixels(), 9);
    for (int i = 0; i < 8; ++i) {
      const FrameFile file = Must(FrameAsFile(table, FrameIndex(i), {{ProjectDraft::kSize}, pixels.data()}));
      PutFile(In(name + " again") / file.name, file.contents);
    }
    const Recording again = Must(One(name + " again"));
    EXPECT_EQ(again.table.timing(), table.timing());
    EXPECT_EQ(again.table.frames(4).time(), name == "late" ? 5.25 : 7);
    EXPECT_EQ(LevelsOf(again.table), std::vector(8, 9));
  }
}

TEST_F(Recordings, TheBytesThatAreFetchedAheadAreThoseOfTheNextFrames) {
  PutFile(In("film.tif"), TiffOf(std::vector(12, Noise({100, 100}, 1, 0, 255)), {}));
  v1::FrameTable table = Must(One("film.tif")).table;
  const auto stack = Must(Stack::Open(LocalFileSystem(), table, v1::CHANNEL_LUMA));
  const auto read_for = [&](int frame) {
    std::vector<ByteRange> read;
    FrameReader reader(*stack);
    reader.Watch(read);
    Must(reader.Read(FrameIndex(frame), Buffer(10'000).bytes()));
    return read;
  };
  const ByteRange ahead = BytesOfNextFrames(table, 2, read_for(2), 4).at(0);
  EXPECT_NEAR(ahead.offset, std::ranges::max(read_for(3), {}, &ByteRange::size).offset, 500);
  EXPECT_EQ(ahead.size, 40'000);
  EXPECT_EQ(BytesOfNextFrames(table, 10, read_for(10), 4).at(0).size, 10'000);
  // As of one channel among three.
  for (v1::FrameSource& frame : *table.mutable_frames()) frame.set_page(3 * frame.page());
  EXPECT_TRUE(BytesOfNextFrames(table, 2, read_for(2), 4).empty());

  PutStills(In("stills"), Counting(10), [](int i) { return fmt::format("t{}.tif", i); });
  const ByteRange whole = {0, ContentsOf(In("stills/t0.tif")).size()};
  EXPECT_EQ(BytesOfNextFrames(Must(One("stills")).table, 2, {}, 2),
            (std::map<int, ByteRange>{{3, whole}, {4, whole}}));
}

class Videos : public Recordings {
 protected:
  void SetUp() override {
    if (!IsInPath("ffmpeg")) GTEST_SKIP() << "ffmpeg is not installed";
  }

  // Of 30 frames, of which frame i has the level 8 i.
  void PutVideo(const std::string& name, const std::vector<std::string>& options) {
    std::vector<std::string> words = {"-f",    "rawvideo", "-pix_fmt", "gray", "-s",
                                      "48x32", "-r",       "25",       "-i",   "pipe:0"};
    words.insert(words.end(), options.begin(), options.end());
    words.push_back(In(name));
    ProgramCall call = Must(FfmpegCall(words));
    for (const int level : Counting(30, 0, 8))
      call.input.append(static_cast<size_t>(48) * 32, static_cast<char>(level));
    std::filesystem::create_directories(In(""));
    Must(RunProgram(call, {}));
  }
};

MATCHER(IsAbout, "") { return std::abs(std::get<0>(arg) - std::get<1>(arg)) <= 2; }

TEST_F(Videos, EachContainerGivesItsFramesFromAnyStart) {
  settings.set_fps(2);
  for (const auto& [name, options] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {"a.avi", {"-c:v", "mjpeg", "-q:v", "2"}},
           {"b.AVI", {"-c:v", "mpeg4", "-bf", "2", "-q:v", "2"}},
           {"c.mp4", {"-c:v", "mpeg4", "-bf", "2", "-g", "7", "-q:v", "2"}},
           {"d.mov", {"-c:v", "png"}},
           {"-e: 1.mkv", {"-c:v", "ffv1", "-f", "matroska"}},
           {"f.gif", {"-pix_fmt", "gray"}}}) {
    PutVideo(name, options);
    const v1::FrameTable table = Must(One(name)).table;
    EXPECT_EQ(table.timing(), v1::TIMING_EVEN) << name;
    EXPECT_THAT(LevelsOf(table), ::testing::Pointwise(IsAbout(), Counting(30, 0, 8))) << name;
    EXPECT_THAT(LevelsOf(SliceOf(table, {FrameIndex(19), FrameIndex(22)})),
                ::testing::Pointwise(IsAbout(), Counting(4, 152, 8)))
        << name;
  }
}

TEST_F(Videos, NeedARateAndKeepTheirDepthAndGaps) {
  PutVideo("a.mkv", {"-vf", "select='not(between(n,10,12))'", "-c:v", "ffv1", "-pix_fmt", "gray16le"});
  EXPECT_THAT(ErrorOf(One()),
              AllOf(HasSubstr("25 frames/s"), HasSubstr("--fps X"), HasSubstr("--fps files")));
  settings.set_fps_from_files(true);
  EXPECT_DOUBLE_EQ(Must(One()).calibration.clock().Seconds(10), 13 / 25.0);
  settings.set_fps_from_files(false);
  settings.set_fps(2);
  const Recording recording = Must(One());
  EXPECT_EQ(recording.calibration.clock().Seconds(10), 6.5);
  EXPECT_THAT(recording.notices, ElementsAre(HasSubstr("3 of 30")));
  ExpectProjectFinds(recording);
  const auto stack = Must(Stack::Open(LocalFileSystem(), recording.table, v1::CHANNEL_LUMA));
  const Buffer pixels(stack->format().bytes());
  for (const int frame : {5, 2, 9, 5}) {
    Must(stack->Read(FrameIndex(frame), pixels.bytes()));
    EXPECT_EQ(ValuesOf({stack->format(), pixels.data()})[0], frame * 8 * 257);
  }
}

TEST_F(Videos, AreEnteredInTheMiddleOnlyFromTheirSecondKeyFrameOn) {
  settings.set_fps(2);
  PutVideo("a.mp4", {"-c:v", "mpeg4", "-g", "20", "-sc_threshold", "1000000000"});
  const v1::FrameTable table = Must(One()).table;
  EXPECT_EQ(table.frames(19).offset(), 0);
  EXPECT_EQ(table.frames(20).offset(), 800'000);
}

TEST_F(Videos, OneThatStartsBetweenKeyFramesGivesThoseThatCanBeDecoded) {
  settings.set_fps(2);
  PutVideo("whole.mkv",
           {"-c:v", "libx264", "-pix_fmt", "yuv420p", "-g", "10", "-bf", "0", "-sc_threshold", "0"});
  Must(RunProgram(
      Must(FfmpegCall({"-i", In("whole.mkv"), "-ss", "0.2", "-c", "copy", "-copyinkf", In("cut.mkv")})), {}));
  const v1::FrameTable table = Must(One("cut.mkv")).table;
  EXPECT_THAT(LevelsOf(table), ::testing::Pointwise(IsAbout(), Counting(20, 80, 8)));
  EXPECT_NEAR(table.files_fps(), 25, 1e-6);
}

// Releases before 5.1 know only the first name, and those from 9 on only the second.
TEST_F(Videos, AreReadByAnFfmpegThatKnowsOnlyOneNameOfAnOption) {
  settings.set_fps(2);
  PutVideo("a.mkv", {"-c:v", "ffv1"});
  const std::string path = std::getenv("PATH");
  const absl::Cleanup restore = [&] { setenv("PATH", path.c_str(), 1); };
  setenv("PATH", fmt::format("{}:{}", In("bin").string(), path).c_str(), 1);
  const auto refuse = [&](const char* option) {
    // The real one, which may know either name, is given neither: this video has no gaps.
    PutFile(In("bin/ffmpeg"), fmt::format(R"(#!/bin/sh
for word; do
  shift
  case $word in
    -{0}) echo "Unrecognized option '{0}'." >&2; exit 1 ;;
    -vsync | -fps_mode | passthrough) ;;
    *) set -- "$@" "$word" ;;
  esac
done
PATH=${{PATH#*:}} exec ffmpeg "$@"
)",
                                          option));
    std::filesystem::permissions(In("bin/ffmpeg"), std::filesystem::perms::owner_all);
  };
  refuse("fps_mode");
  const v1::FrameTable table = Must(One("a.mkv")).table;
  // A worker decodes what it has not listed.
  for (const char* option : {"vsync", "fps_mode"}) {
    refuse(option);
    EXPECT_EQ(LevelsOf(table), Counting(30, 0, 8)) << option;
  }
}

TEST_F(Videos, AnAviThatEndsInsideAFrameGivesTheWholeOnes) {
  settings.set_fps(2);
  PutVideo("a.avi", {"-c:v", "rawvideo"});
  const std::string whole = ContentsOf(In("a.avi"));
  PutFile(In("a.avi"), whole.substr(0, whole.find(std::string(100, static_cast<char>(8 * 20))) + 50));
  EXPECT_EQ(LevelsOf(Must(One()).table), Counting(20, 0, 8));
  EXPECT_THAT(Must(One()).notices, ElementsAre(HasSubstr("cut short")));
}

TEST_F(Videos, OneThatIsCutShortOrIsAPlaylistIsRefused) {
  settings.set_fps(2);
  PutVideo("a.mp4", {"-c:v", "mpeg4"});
  PutFile(In("list.avi"), "ffconcat version 1.0\nfile a.mp4\n");
  EXPECT_THAT(ErrorOf(One("list.avi")), HasSubstr("not an AVI"));
  PutFile(In("a.mp4"), ContentsOf(In("a.mp4")).substr(0, 300));
  EXPECT_THAT(ErrorOf(One("a.mp4")), HasSubstr("damaged or cut short"));
}

}  // namespace
}  // namespace swellgrid
