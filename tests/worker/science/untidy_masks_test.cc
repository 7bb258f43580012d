#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "tests/worker/science/made_up_wave.h"

namespace swellgrid {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

using Covers = decltype(MadeUpWave::covers);

// The default wave's radius is 60 px in its last frame.
constexpr double kDiscPx = std::numbers::pi * 60 * 60;

bool Cumulative(double /*sec*/, double since, int /*x*/, int /*y*/) { return since >= 0; }

Covers Band(double width_sec) {
  return [=](double, double since, int, int) { return since >= 0 && since < width_sec; };
}

// `each` specks of 3 px radius, somewhere new every `life_sec`.
Covers WithSpecks(const Covers& wave, double life_sec, int each) {
  std::mt19937 random(3);
  std::vector<std::pair<int, int>> places(5000);
  for (auto& [x, y] : places) x = random() % 168, y = random() % 120;
  return [=](double sec, double since, int x, int y) {
    const std::pair<int, int>* place = &places[static_cast<int>(sec / life_sec + 1e-6) * each];
    for (int i = 0; i < each; ++i, ++place) {
      if ((x - place->first) * (x - place->first) + (y - place->second) * (y - place->second) <= 9)
        return true;
    }
    return wave(sec, since, x, y);
  };
}

// From `first_sec` to `last_sec` the mask is `other`'s.
Covers During(double first_sec, double last_sec, const Covers& other, const Covers& wave = Cumulative) {
  return [=](double sec, double since, int x, int y) {
    return (sec >= first_sec && sec <= last_sec ? other : wave)(sec, since, x, y);
  };
}

bool Nothing(double /*sec*/, double /*since*/, int /*x*/, int /*y*/) { return false; }
bool Everything(double /*sec*/, double /*since*/, int /*x*/, int /*y*/) { return true; }

void ExpectTheRoundWave(const MeasuredWave& wave, double area_px = kDiscPx) {
  EXPECT_NEAR(wave.mm_per_min, 3, 0.1);
  EXPECT_NEAR(wave.spread().recruited_px / area_px, 1, 0.03);
  ASSERT_EQ(wave.spread().origins.size(), 1);
  EXPECT_LT(std::hypot(wave.spread().origins[0].x - 70, wave.spread().origins[0].y - 60), 2);
}

TEST(UntidyMasks, CleanMasksArriveAtTheirFirstFrameAndRaiseNoFlag) {
  const MadeUpWave made;
  const MeasuredWave wave = Measure(made);
  ExpectTheRoundWave(wave);
  for (int at = 0; at < MadeUpWave::kSize.pixels(); ++at) {
    const int x = at % 168, y = at / 168;
    const int frame = std::max<int>(std::ceil(made.arrival(x, y)), 0);
    ASSERT_EQ(wave.measurements.arrival_frame[at], frame < 30 ? frame : -1);
  }
  EXPECT_THAT(wave.flags, IsEmpty());
}

TEST(UntidyMasks, WaveOfAFewFramesKeepsItsSpeedWhicheverMaskIsLost) {
  for (const int frames : {4, 5, 6, 8}) {
    const double fps = frames / 27.5;
    // With four frames there is none to spare.
    for (int lost = 0; lost < (frames == 4 ? 1 : frames - 1); ++lost) {
      const MeasuredWave wave = Measure(
          {.fps = fps,
           .frames = frames,
           .arrival = [=](double x, double y) { return std::hypot(x - 70, y - 60) / 2 - 1 / fps; },
           .covers = lost == 0 ? Cumulative : During((lost - 0.5) / fps, (lost + 0.5) / fps, Nothing)});
      EXPECT_NEAR(wave.mm_per_min, 3, 0.12) << frames << " frames, " << lost << " lost";
    }
  }
}

TEST(UntidyMasks, PassingSpecksCountForNothing) {
  for (const auto& [fps, life_sec, each] :
       {std::tuple{5.0, 0.2, 2}, {5.0, 1.0, 4}, {1.0, 1.0, 12}, {1.0, 3.0, 4}}) {
    SCOPED_TRACE(testing::Message() << fps << " frames/s, " << life_sec << " s, " << each);
    const MeasuredWave wave = Measure({.fps = fps,
                                       .frames = static_cast<int>(29 * fps + 1),
                                       .covers = WithSpecks(Cumulative, life_sec, each)});
    ExpectTheRoundWave(wave);
  }
}

TEST(UntidyMasks, ObjectThatGrowsIsASecondFrontOnlyIfItStays) {
  const Covers with_object = [](double sec, double since, int x, int y) {
    return since >= 0 || std::hypot(x - 152, y - 20) <= std::min(sec - 1, 11.0);
  };
  ExpectTheRoundWave(Measure({.covers = During(3, 12, with_object)}));
  EXPECT_EQ(Measure({.covers = During(3, 29, with_object)}).spread().origins.size(), 2);
}

TEST(UntidyMasks, LeaksThatDoNotLastCountForNothing) {
  const Covers ahead = [](double sec, double since, int, int) { return since >= sec - 27; };
  const Covers aside = [](double, double since, int x, int y) {
    return since >= 0 || (x > 70 && std::abs(y - 60) < 12);
  };
  for (const auto& [first, last, leak] : std::vector<std::tuple<double, double, Covers>>{{10, 10, ahead},
                                                                                         {6, 11, ahead},
                                                                                         {0, 0, ahead},
                                                                                         {1, 2, Everything},
                                                                                         {20, 20, Everything},
                                                                                         {8, 10, aside},
                                                                                         {24, 25, aside}}) {
    SCOPED_TRACE(testing::Message() << first << " to " << last);
    const MeasuredWave wave = Measure({.covers = During(first, last, leak)});
    ExpectTheRoundWave(wave);
    if (first == 24) continue;  // Too small beside the wave to fault the whole mask.
    EXPECT_NEAR(wave.mean_contour_speed, 3, 0.2);
    EXPECT_THAT(wave.flags, Contains("mask_leaks"));
  }
  ExpectTheRoundWave(Measure({.covers = During(29, 29, Everything)}), kDiscPx * 58 * 58 / 60 / 60);
  ExpectTheRoundWave(Measure({.covers = During(27, 29, Everything)}), kDiscPx * 54 * 54 / 60 / 60);
  ExpectTheRoundWave(
      Measure({.covers = During(5, 5, Everything, During(7, 7, ahead, During(15, 16, ahead)))}));
}

TEST(UntidyMasks, LeakThatStaysGivesTheSpeedOfTheRest) {
  const MeasuredWave wave = Measure(
      {.covers = During(8, 24, [](double sec, double since, int, int) { return since >= sec - 24; })});
  ExpectTheRoundWave(wave);
  EXPECT_THAT(wave.spread().why_empty, Contains(HasSubstr("no time to half")));
  EXPECT_THAT(wave.flags, Contains("mask_jumps"));
}

TEST(UntidyMasks, ThinBandsAreWaves) {
  for (const auto& [fps, width_sec] : {std::pair{1.0, 1.0}, {1.0, 2.0}, {1.0, 8.0}, {4.0, 1.0}}) {
    SCOPED_TRACE(testing::Message() << fps << " frames/s, " << width_sec << " s");
    MadeUpWave made{.fps = fps, .frames = static_cast<int>(29 * fps + 1), .covers = Band(width_sec)};
    const MeasuredWave clean = Measure(made);
    ExpectTheRoundWave(clean);
    EXPECT_NEAR(clean.mean_contour_speed, 3, 0.2);
    EXPECT_THAT(clean.flags, IsEmpty());
    for (const Covers& untidy : {WithSpecks(made.covers, 1 / fps, 2), During(12, 12, Everything, made.covers),
                                 During(14, 17, Nothing, made.covers)}) {
      made.covers = untidy;
      ExpectTheRoundWave(Measure(made));
    }
  }
}

TEST(UntidyMasks, StraightBandThatMovesByItsOwnWidthIsAWave) {
  const MeasuredWave wave =
      Measure({.arrival = [](double x, double) { return (x - 1.5) / 2; }, .covers = Band(1)});
  EXPECT_NEAR(wave.mm_per_min, 3, 0.05);
  EXPECT_EQ(wave.spread().recruited_px, 60 * 120);
}

TEST(UntidyMasks, SlowStraightFrontIsNotTakenForHeldMasks) {
  for (const Covers& covers : {Covers(Cumulative), Band(1.2)}) {
    const MeasuredWave wave = Measure(
        {.fps = 10, .frames = 100, .arrival = [](double x, double) { return x / 2; }, .covers = covers});
    EXPECT_NEAR(wave.mm_per_min, 3, 0.05);
    EXPECT_THAT(wave.flags, IsEmpty());
  }
}

TEST(UntidyMasks, WaveThatShrinksBackKeepsItsFullExtent) {
  const MeasuredWave wave = Measure({.frames = 55, .covers = [](double sec, double since, int, int) {
                                       return since >= 2 * std::max(sec - 29, 0.0);
                                     }});
  ExpectTheRoundWave(wave);
  EXPECT_THAT(wave.flags, IsEmpty());
}

TEST(UntidyMasks, SecondWaveInTheEventDoesNotMoveTheArrival) {
  ExpectTheRoundWave(Measure({.frames = 75, .covers = [](double sec, double since, int, int) {
                                return sec - since <= 29 && since >= 0 && std::fmod(since, 40) < 12;
                              }}));
}

TEST(UntidyMasks, HeldMasksGiveTheRightSpeed) {
  for (const int every : {2, 3, 4, 6, 7}) {
    SCOPED_TRACE(every);
    const MeasuredWave wave = Measure(
        {.covers = [=](double sec, double since, int, int) { return since >= std::fmod(sec, every); }});
    EXPECT_NEAR(wave.mm_per_min, 3, 0.12);
    EXPECT_NEAR(wave.mean_contour_speed, 3, 0.2);
    EXPECT_LT(wave.max_contour_speed, 3.4);
    if (every > 2) {
      EXPECT_THAT(wave.flags, Contains("masks_held"));
    }
  }
}

TEST(UntidyMasks, MasksThatAreLostOrFrozenForAWhileGiveTheRightSpeed) {
  const Covers frozen = [](double sec, double since, int, int) { return since >= sec - 5; };
  const Covers dropped = [](double sec, double since, int, int) { return since >= sec; };
  for (const Covers& lost : {Covers(Nothing), frozen, dropped, WithSpecks(Nothing, 1, 1)}) {
    for (const double last_sec : {9, 25}) {
      const MeasuredWave wave = Measure({.covers = During(6, last_sec, lost)});
      SCOPED_TRACE(testing::Message() << last_sec << testing::PrintToString(wave.flags));
      ExpectTheRoundWave(wave);
      EXPECT_NEAR(wave.mean_contour_speed, 3, 0.25);
      EXPECT_LT(wave.max_contour_speed, 3.6);
      EXPECT_FALSE(wave.flags.empty());
    }
  }
}

TEST(UntidyMasks, TooFewDrawnMasksGiveNoSpeed) {
  const MeasuredWave wave =
      Measure({.covers = [](double sec, double since, int, int) { return since >= std::fmod(sec, 14); }});
  EXPECT_TRUE(std::isnan(wave.mm_per_min));
  EXPECT_THAT(wave.spread().why_empty, Contains(HasSubstr("only 3 frames")));
}

TEST(UntidyMasks, FrontThatReallyStallsKeepsItsStall) {
  const MeasuredWave wave = Measure({.frames = 35, .covers = [](double sec, double since, int, int) {
                                       return since >= std::clamp(sec - 12, 0.0, 5.0);
                                     }});
  ExpectTheRoundWave(wave);
  EXPECT_EQ(wave.measurements.speeds.stalls.size(), 1);
  EXPECT_THAT(wave.flags, IsEmpty());
}

TEST(UntidyMasks, UnevenFramesGiveTheRightSpeedsAndTimes) {
  std::mt19937 random(2);
  MadeUpWave made{.frames = 16, .frames_before = 0, .times = {0}};
  while (made.times.size() < 15)
    made.times.push_back(made.times.back() + std::array{1, 1, 1, 2, 3}[random() % 5]);
  ASSERT_LT(made.times.back(), 29);
  made.times.push_back(29);
  const MeasuredWave wave = Measure(made);
  ExpectTheRoundWave(wave);
  EXPECT_NEAR(wave.mean_contour_speed, 3, 0.15);
  EXPECT_NEAR(wave.spread().periods_to_half, 30 / std::numbers::sqrt2 - 1, 0.3);
  EXPECT_THAT(wave.flags, IsEmpty());
}

TEST(ContourSpeed, FollowsOneOfTwoFrontsThatTakeTurnsAndMerge) {
  const MeasuredWave wave =
      Measure({.frames = 24,
               .arrival =
                   [](double x, double y) {
                     return std::min(std::hypot(x - 48, y - 60), std::hypot(x - 120, y - 60)) / 2 - 3;
                   },
               .covers = [](double sec, double since, int x,
                            int) { return since >= (x < 84 ? 0.1 * std::cos(std::numbers::pi * sec) : 0); }});
  EXPECT_NEAR(wave.mean_contour_speed, 3, 0.3);
  EXPECT_LT(wave.max_contour_speed, 4);
  EXPECT_EQ(wave.measurements.speeds.gaps.size(), 1);
  EXPECT_EQ(wave.spread().origins.size(), 2);
}

TEST(ContourSpeed, IsNotMeasuredFromASpeckToTheWave) {
  const MeasuredWave wave = Measure(
      {.covers = During(0, 1, [](double, double, int x, int y) { return std::hypot(x - 150, y - 20) < 4; })});
  EXPECT_LT(wave.max_contour_speed, 3.4);
  ExpectTheRoundWave(wave);
}

}  // namespace
}  // namespace swellgrid
