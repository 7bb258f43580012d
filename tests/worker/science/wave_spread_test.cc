#include "worker/science/masks/wave_spread.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <random>

namespace swellgrid {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr Size kSize = {300, 400};
constexpr double kPxPerMm = 100;
constexpr double kDegree = std::numbers::pi / 180;

// Frame k covers the pixels whose `distance` is at most (k + 1) steps; a negative one is never covered.
WaveSpread SpreadOf(const std::function<double(double x, double y)>& distance, double step_px, int frames) {
  std::vector<int32_t> arrivals;
  for (int y = 0; y < kSize.height; ++y) {
    for (int x = 0; x < kSize.width; ++x) {
      const double px = distance(x, y);
      const int frame = std::max<int>(std::ceil(px / step_px) - 1, 0);
      arrivals.push_back(px >= 0 && frame < frames ? frame : -1);
    }
  }
  Series times(frames);
  std::iota(times.begin(), times.end(), 0);
  return MeasureSpread({kSize, arrivals, times, kPxPerMm});
}

double Round(double x, double y) { return std::hypot(x - 170.3, y - 140.8); }

TEST(WaveSpread, RoundWaveHasItsSpeedAndOriginAtAnyFrameRate) {
  for (const double step_px : {0.2, 1.0, 4.0, 10.0}) {
    SCOPED_TRACE(step_px);
    const WaveSpread spread = SpreadOf(Round, step_px, 120 / step_px);
    EXPECT_NEAR(spread.speed.median / step_px, 1, 0.02);
    ASSERT_EQ(spread.origins.size(), 1);
    EXPECT_LT(Round(spread.origins[0].x, spread.origins[0].y), 0.5);
    EXPECT_NEAR(spread.recruited_px / (std::numbers::pi * 120 * 120), 1, 0.005);
    // Half the disc lies within 1/√2 of its radius.
    EXPECT_NEAR((spread.periods_to_half + 1) * step_px, 120 / std::sqrt(2), 0.5);
    EXPECT_TRUE(std::isnan(spread.direction_deg));
    EXPECT_THAT(spread.why_empty, Contains(HasSubstr("no direction")));
  }
}

TEST(WaveSpread, PlaneWaveHasItsSpeedAndDirection) {
  for (const double degrees : {0, 3, 37, 90, 135, 200, 270}) {
    // With 5 and 10, a whole number of steps fits a tile.
    for (const double step_px : {0.5, 5.0, 10.0}) {
      SCOPED_TRACE(testing::Message() << degrees << " degrees, step " << step_px);
      // Up on the screen is down the rows.
      const auto plane = [&](double x, double y) {
        return 250.2 + (x - 200) * std::cos(degrees * kDegree) - (y - 150) * std::sin(degrees * kDegree);
      };
      const WaveSpread spread = SpreadOf(plane, step_px, 400 / step_px);
      EXPECT_NEAR(std::remainder(spread.direction_deg - degrees, 360), 0, 0.5);
      EXPECT_GT(spread.coherence, 0.99);
      EXPECT_NEAR(spread.speed.median / step_px, 1, 0.02);
      EXPECT_EQ(spread.origins.size(), 1);
    }
  }
}

TEST(WaveSpread, WaveOfFewNarrowStepsHasItsSpeed) {
  for (const auto& [step_px, frames] : {std::pair{2.4, 7}, {2.9, 6}, {3.5, 5}, {5.0, 4}, {1.0, 10}}) {
    SCOPED_TRACE(testing::Message() << frames << " steps of " << step_px);
    EXPECT_NEAR(SpreadOf(Round, step_px, frames).speed.median / step_px, 1, 0.05);
    // Along the rows, its steps are a whole number of pixels wide, and not all the same.
    const auto plane = [](double x, double /*y*/) { return x + 0.3; };
    EXPECT_NEAR(SpreadOf(plane, step_px, frames).speed.median / step_px, 1, 0.06);
  }
}

TEST(WaveSpread, EllipticalWaveIsFasterAlongItsLongAxis) {
  const WaveSpread spread =
      SpreadOf([](double x, double y) { return std::hypot((x - 200) / 1.5, y - 150); }, 2, 60);
  ASSERT_EQ(spread.sectors.size(), 12);
  for (const WaveSpread::Sector& sector : spread.sectors) {
    // The speed along an ellipse's normal is its support function.
    const double angle = sector.direction_deg * kDegree,
                 expected = std::hypot(3 * std::cos(angle), 2 * std::sin(angle));
    EXPECT_NEAR(sector.speed.median / expected, 1, 0.04) << sector.direction_deg;
  }
  EXPECT_LT(spread.speed.q1, 0.9 * spread.speed.q3);
  ASSERT_EQ(spread.origins.size(), 1);
  EXPECT_LT(std::hypot(spread.origins[0].x - 200, spread.origins[0].y - 150), 0.5);
}

TEST(WaveSpread, CollidingWavesHaveTwoOriginsTheEarlierFirst) {
  const auto two = [](double x, double y) {
    return std::min(std::hypot(x - 290, y - 170), 20 + std::hypot(x - 110, y - 120));
  };
  const WaveSpread spread = SpreadOf(two, 3, 50);
  ASSERT_EQ(spread.origins.size(), 2);
  EXPECT_LT(std::hypot(spread.origins[0].x - 290, spread.origins[0].y - 170), 0.5);
  EXPECT_LT(std::hypot(spread.origins[1].x - 110, spread.origins[1].y - 120), 0.5);
  EXPECT_NEAR(spread.speed.median, 3, 0.06);
}

TEST(WaveSpread, WaveAroundAnObstacleKeepsItsSpeedAndOneOrigin) {
  // The shortest path from (60, 150) that keeps out of a disc: straight, or along two tangents and the arc
  // between.
  const auto around = [](double x, double y) {
    constexpr double kRadius = 45, kSource = 110;
    const double far = std::hypot(x - 170, y - 150);
    if (far < kRadius) return -1.0;
    const double arc = std::acos((170 - x) / far) - std::acos(kRadius / kSource) - std::acos(kRadius / far);
    if (arc <= 0) return std::hypot(x - 60, y - 150);
    return std::sqrt(kSource * kSource - kRadius * kRadius) + kRadius * arc +
           std::sqrt(far * far - kRadius * kRadius);
  };
  const WaveSpread spread = SpreadOf(around, 4, 80);
  EXPECT_NEAR(spread.speed.median, 4, 0.08);
  ASSERT_EQ(spread.origins.size(), 1);
  EXPECT_LT(std::hypot(spread.origins[0].x - 60, spread.origins[0].y - 150), 0.5);
  EXPECT_NEAR(std::remainder(spread.direction_deg, 360), 0, 2);
}

TEST(WaveSpread, FrontThatPassesUnderAHarpStringHasOneOrigin) {
  for (const double width_px : {4, 15}) {
    const auto hidden = [=](double x, double y) { return x > 230 && x < 230 + width_px ? -1 : Round(x, y); };
    EXPECT_EQ(SpreadOf(hidden, 4, 33).origins.size(), 1) << width_px;
  }
}

TEST(WaveSpread, SpeckBeforeTheWaveIsNotItsOrigin) {
  const auto with_speck = [](double x, double y) {
    return std::hypot(x - 230, y - 100) < 6 ? 0 : 12 + Round(x, y);
  };
  const WaveSpread spread = SpreadOf(with_speck, 4, 33);
  ASSERT_EQ(spread.origins.size(), 1);
  EXPECT_LT(Round(spread.origins[0].x, spread.origins[0].y), 0.5);
}

TEST(WaveSpread, SpeckThatTheFrontRunsIntoIsNoSecondOrigin) {
  for (int degrees = 0; degrees < 360; degrees += 45) {
    const auto with_speck = [&](double x, double y) {
      const double from_speck =
          Round(x - 108 * std::cos(degrees * kDegree), y - 108 * std::sin(degrees * kDegree));
      return from_speck < 6 ? 50 : Round(x, y);
    };
    EXPECT_EQ(SpreadOf(with_speck, 18, 7).origins.size(), 1) << degrees;
  }
}

TEST(WaveSpread, EdgeThatJittersInEveryFrameDoesNotRaiseTheSpeed) {
  std::mt19937 random(1);
  std::normal_distribution<double> jitter_px(0, 1);
  constexpr double kStepPx = 0.2;
  const auto first_covered = [&](double x, double y) {
    const double px = Round(x, y);
    double front_px = std::max(px - 5, 0.0);
    while (px < 130 && px > front_px + jitter_px(random)) front_px += kStepPx;
    return front_px;
  };
  const WaveSpread spread = SpreadOf(first_covered, kStepPx, 600);
  EXPECT_NEAR(spread.speed.median / kStepPx, 1, 0.03);
  ASSERT_EQ(spread.origins.size(), 1);
  EXPECT_LT(Round(spread.origins[0].x, spread.origins[0].y), 1);
}

TEST(WaveSpread, UndefinedValuesAreEmptyAndSayWhy) {
  const WaveSpread still = SpreadOf(Round, 50, 1);
  EXPECT_GT(still.recruited_px, 7000);
  EXPECT_TRUE(std::isnan(still.speed.median) && std::isnan(still.periods_to_half) && still.origins.empty());
  EXPECT_THAT(still.why_empty, Contains(HasSubstr("never grows")));

  const WaveSpread two_frames = SpreadOf(Round, 50, 2);
  EXPECT_TRUE(std::isnan(two_frames.speed.median) && std::isnan(two_frames.coherence));
  EXPECT_THAT(two_frames.why_empty, Contains(HasSubstr("only 2 frames")));

  const WaveSpread barely_moves =
      SpreadOf([](double x, double y) { return std::max(Round(x, y) - 4, 0.0); }, 0.5, 7);
  EXPECT_TRUE(std::isnan(barely_moves.speed.median));
  EXPECT_THAT(barely_moves.why_empty, Contains(HasSubstr("move under 6 px")));

  const WaveSpread thread = SpreadOf([](double x, double y) { return y == 20 ? x : -1; }, 4, 50);
  EXPECT_TRUE(std::isnan(thread.speed.median));
  EXPECT_THAT(thread.why_empty, Contains(HasSubstr("too narrow")));

  EXPECT_THAT(SpreadOf(Round, 1, 0).why_empty, Contains(HasSubstr("empty in every frame")));
  EXPECT_THAT(MeasureSpread({kSize, {}, {}, kPxPerMm}).why_empty, Contains(HasSubstr("no masks")));
}

}  // namespace
}  // namespace swellgrid
