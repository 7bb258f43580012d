#include "core/project/frame_clock.h"

#include <gtest/gtest.h>

#include <cmath>

namespace swellgrid {
namespace {

TEST(FrameClock, AnEvenOneDividesByTheRate) {
  const FrameClock clock(3);
  EXPECT_EQ(clock.Seconds(FrameIndex(1000)), 1000 / 3.0);
  EXPECT_EQ(clock.SecondsAfter(FrameIndex(1000), 7), 7 / 3.0);
  EXPECT_EQ(clock.FrameAt(2.5), 7.5);
  EXPECT_EQ(clock.PeriodsAfter(FrameIndex(1000), 7), 7);
  EXPECT_TRUE(std::isnan(FrameClock(std::nullopt).Seconds(1)));
}

TEST(FrameClock, FollowsACounterWithOrWithoutARate) {
  const auto times = std::make_shared<FrameTimes>(FrameTimes{FrameIndex(10), {12, 13, 17, 18}});
  const FrameClock clock(2, times);
  EXPECT_EQ(clock.Seconds(FrameIndex(12)), 8.5);
  EXPECT_EQ(clock.Seconds(11.5), 7.5);
  EXPECT_EQ(clock.FrameAt(7.5), 11.5);
  EXPECT_EQ(clock.Duration({FrameIndex(10), FrameIndex(13)}), 3.5);
  EXPECT_EQ(FrameClock(std::nullopt, times).PeriodsAfter(FrameIndex(11), 2), 5);
  EXPECT_EQ(FrameClock(std::nullopt, times).FramesAfter(FrameIndex(11), 5), 2);
}

TEST(FrameClock, GoesOnAtTheUsualRateBeyondRecordedTimes) {
  const FrameClock clock(0.5, std::make_shared<FrameTimes>(FrameTimes{FrameIndex(4), {9, 10, 13}, true}));
  EXPECT_EQ(clock.Seconds(3), 7);
  EXPECT_EQ(clock.Seconds(8), 17);
  EXPECT_EQ(clock.FrameAt(7), 3);
  EXPECT_EQ(clock.FrameAt(17), 8);
  EXPECT_EQ(clock.PeriodsAfter(FrameIndex(4), 2), 2);
}

}  // namespace
}  // namespace swellgrid
