#include "worker/science/electrode/dc_shift.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <random>

namespace swellgrid {
namespace {

using testing::HasSubstr;

using Millivolts = std::function<double(double sec)>;

struct Rig {
  double event_sec = 35;
  double from_sec = -100;
  double to_sec = 300;
  double noise_mv = 0.1;
  double drift_mv_per_sec = 0.03;
  unsigned seed = 1;
  std::vector<NearbyEvent> earlier;
};

DcShift ShiftOf(const Millivolts& millivolts, const Rig& rig = {}) {
  std::mt19937 random(rig.seed);
  std::normal_distribution<double> noise;
  Series values;
  for (int i = 0; i < 10 * (rig.to_sec - rig.from_sec); ++i) {
    const double sec = rig.from_sec + i / 10.0;
    values.push_back(3 + rig.drift_mv_per_sec * sec + millivolts(sec) + rig.noise_mv * noise(random));
  }
  return MeasureDcShift(SmoothTrace(rig.from_sec, 0.1, values), rig.event_sec, rig.earlier);
}

// At half its height 15 s either side of `middle_sec`.
double Bell(double sec, double middle_sec) { return std::exp2(-std::pow((sec - middle_sec) / 15, 4)); }
double Square(double sec, double start_sec, double lasts_sec = 30) {
  return (std::tanh(sec - start_sec) - std::tanh(sec - start_sec - lasts_sec)) / 2;
}
// It stays for `stays_sec`, and then fades.
double Fading(double sec, double start_sec, double stays_sec, double tau_sec) {
  return sec > start_sec ? std::exp(-std::max(sec - start_sec - stays_sec, 0.0) / tau_sec) : 0;
}

// The trace has a shift of -15 mV. It is tried the other way up too, and with and without drift.
void ExpectShift(const Millivolts& millivolts, double onset_sec, double duration_sec, Rig rig = {}) {
  for (const double sign : {1, -1}) {
    for (const double drift : {0.0, 0.05}) {
      SCOPED_TRACE(testing::Message() << "sign " << sign << ", drift " << drift << ", noise " << rig.noise_mv
                                      << ", for " << duration_sec << " s");
      rig.drift_mv_per_sec = drift, ++rig.seed;
      const DcShift shift = ShiftOf([&](double sec) { return sign * millivolts(sec); }, rig);
      EXPECT_NEAR(shift.amplitude, -15 * sign, 1.25) << shift.why_empty;
      EXPECT_NEAR(shift.onset_sec, onset_sec, 1.5);
      if (std::isnan(duration_sec)) {
        EXPECT_THAT(shift.why_empty, HasSubstr("no DC shift duration"));
      } else {
        EXPECT_NEAR((shift.recovery_sec - shift.onset_sec) / duration_sec, 1, 0.08);
      }
    }
  }
}

void ExpectNoShift(const Millivolts& millivolts, std::string_view why, const Rig& rig = {}) {
  const DcShift shift = ShiftOf(millivolts, rig);
  EXPECT_TRUE(std::isnan(shift.amplitude)) << shift.amplitude << " at " << shift.onset_sec;
  EXPECT_THAT(shift.why_empty, HasSubstr(std::string(why)));
}

TEST(DcShift, KnownShiftIsFoundUnderNoiseAndDrift) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const DcShift shift =
        ShiftOf([](double sec) { return -15 * Bell(sec, 40); },
                {.event_sec = 80, .from_sec = -30, .to_sec = 200, .noise_mv = 0.3, .seed = seed});
    EXPECT_NEAR(shift.amplitude, -15, 0.6);
    EXPECT_NEAR(shift.onset_sec, 25, 0.4);
    EXPECT_NEAR(shift.recovery_sec - shift.onset_sec, 30, 0.8);
    EXPECT_EQ(shift.why_empty, "");
  }
}

TEST(DcShift, ShiftsOfManyShapesAreMeasured) {
  ExpectShift([](double sec) { return -15 * Square(sec, 10, 8); }, 10, 8);
  ExpectShift([](double sec) { return -15 * Square(sec, 10, 180); }, 10, 180);
  ExpectShift([](double sec) { return -15 * Square(sec, 34); }, 34, 30);
  ExpectShift([](double sec) { return -15 * Square(sec, 10, 1000); }, 10, kEmpty);
  ExpectShift([](double sec) { return -15 * Square(sec / 10, 2, 8); }, 20, 80);
  ExpectShift([](double sec) { return -15 * Fading(sec, 10, 0, 30); }, 10, 30 * std::numbers::ln2);
  ExpectShift([](double sec) { return -9 * Square(sec, 10, 40) - 6 * Square(sec, 25, 25); }, 10, 40);
  ExpectShift([](double sec) { return -15 * Square(sec, 10, 45) + 5 * Square(sec, 20, 15); }, 10, 45);
  ExpectShift([](double sec) { return -15 * Square(sec, 10) + 4 * Square(sec, 45, 60); }, 10, 30);
  ExpectShift([](double sec) { return -15 * Square(sec, 10); }, 10, 30, {.from_sec = -20, .to_sec = 50});
  ExpectShift([](double sec) { return -15 * Square(sec, 10); }, 10, 30, {.noise_mv = 0});
  ExpectShift([](double sec) { return -15 * Square(sec, 10); }, 10, 30, {.noise_mv = 1.5});
  EXPECT_NEAR(ShiftOf([](double sec) { return -1.5 * Bell(sec, 30); }).amplitude, -1.5, 0.15);
}

TEST(DcShift, WaveShortlyBeforeDoesNotMoveIt) {
  for (const double gap_sec : {8, 14, 30, 60}) {
    SCOPED_TRACE(gap_sec);
    ExpectShift([=](double sec) { return -20 * Square(sec, -20 - gap_sec) - 15 * Square(sec, 10); }, 10, 30);
  }
  ExpectShift(
      [](double sec) {
        double sum = 0;
        for (const double start_sec : {-80, -35, 10, 55, 100}) sum -= 15 * Square(sec, start_sec);
        return sum;
      },
      10, 30);
  // The trace begins within a shift.
  EXPECT_NEAR(
      ShiftOf([](double sec) { return -15 * Square(sec, -40) - 15 * Square(sec, 10); }, {.from_sec = -30})
          .amplitude,
      -15, 0.5);
}

TEST(DcShift, ShiftOnTheSteepWayBackOfAnotherKeepsItsSize) {
  for (const auto& [edge_sec, gap_sec] : {std::pair{1.0, 6.0}, {2.0, 7.0}, {4.0, 8.0}, {4.0, 12.0}}) {
    const DcShift shift = ShiftOf([edge = edge_sec, gap = gap_sec](double sec) {
      return -20 * Square(sec / edge, (-20 - gap) / edge, 30 / edge) -
             15 * Square(sec / edge, 10 / edge, 30 / edge);
    });
    EXPECT_NEAR(shift.amplitude, -15, 1) << edge_sec << " s edges, " << gap_sec << " s apart";
  }
}

TEST(DcShift, RecoveringTailDoesNotMoveIt) {
  for (const auto& [earlier_sec, tau_sec] : {std::pair{-50.0, 20.0}, {-35.0, 20.0}, {-70.0, 50.0}}) {
    SCOPED_TRACE(earlier_sec);
    ExpectShift([start = earlier_sec, tau = tau_sec](
                    double sec) { return -15 * Fading(sec, start, 20, tau) - 15 * Fading(sec, 10, 20, 20); },
                10, 20 + 20 * std::numbers::ln2);
  }
}

TEST(DcShift, ShiftMayStartBeforeTheMarkedFrames) {
  for (const double onset_sec : {-3, -12, -25}) {
    ExpectShift([=](double sec) { return -15 * Square(sec, onset_sec); }, onset_sec, 30);
    ExpectShift(
        [=](double sec) { return -15 * Square(sec, onset_sec) + 3 * Square(sec, onset_sec + 40, 40); },
        onset_sec, 30);
  }
}

TEST(DcShift, ArtefactsDoNotMoveIt) {
  for (const auto& [at_sec, lasts_sec, size_mv] : {std::tuple{1.0, 2.0, 25.0},
                                                   {1.0, 4.0, -60.0},
                                                   {2.0, 0.3, -200.0},
                                                   {-6.0, 3.0, 40.0},
                                                   {6.0, 2.0, 25.0},
                                                   {25.0, 2.0, -30.0},
                                                   {25.0, 3.0, 30.0}}) {
    SCOPED_TRACE(testing::Message() << size_mv << " mV at " << at_sec);
    const Millivolts artefact = [at = at_sec, lasts = lasts_sec, size = size_mv](double sec) {
      return sec > at && sec < at + lasts ? size : 0;
    };
    ExpectShift([&](double sec) { return -15 * Square(sec, 10) + artefact(sec); }, 10, 30);
    ExpectNoShift(artefact, "stands out");
  }
  ExpectShift([](double sec) { return -15 * Square(sec, 15) + 30 * Fading(sec, 0, 0.5, 1); }, 15, 30);
  ExpectNoShift([](double sec) { return 30 * Fading(sec, 5, 0.5, 1); }, "stands out");
  // The amplifier's offset was turned.
  EXPECT_NEAR(ShiftOf([](double sec) { return -15 * Square(sec, 10) + (sec > -30 ? 20 : 0); }).amplitude, -15,
              0.5);
}

TEST(DcShift, SwingTheOtherWayJustBeforeIsNeitherTheShiftNorItsBaseline) {
  for (const auto& [size_mv, lasts_sec] : {std::pair{1.0, 4.0}, {3.0, 8.0}, {6.0, 15.0}}) {
    SCOPED_TRACE(size_mv);
    ExpectShift([size = size_mv, lasts = lasts_sec](
                    double sec) { return -15 * Square(sec, 10) + size * Square(sec, 10 - lasts, lasts); },
                10, 30);
  }
  for (const double size_mv : {15, 40, 100})
    ExpectShift([=](double sec) { return -15 * Square(sec, 10) + size_mv * Fading(sec, 0, 0.3, 2); }, 10, 30);
  // An offset that was turned stays, and is the baseline.
  for (const double at_sec : {-2, -30})
    ExpectShift([=](double sec) { return -15 * Square(sec, 10) + (sec > at_sec ? 3 : 0); }, 10, 30);
}

TEST(DcShift, CurvedDriftDoesNotMoveItAndIsNoShift) {
  for (const Millivolts& drift : {Millivolts([](double sec) { return 4 * std::sin(sec / 50); }),
                                  Millivolts([](double sec) { return 3 * std::cos(sec / 60); }),
                                  Millivolts([](double sec) { return 10 * std::exp(-sec / 120); }),
                                  Millivolts([](double sec) { return -0.3 * sec; })}) {
    ExpectShift([&](double sec) { return -15 * Square(sec, 10) + drift(sec); }, 10, 30);
    ExpectNoShift(drift, "stands out");
  }
  for (unsigned seed = 1; seed <= 10; ++seed)
    ExpectNoShift([](double) { return 0; }, "stands out", {.noise_mv = seed == 1 ? 0 : 0.3, .seed = seed});
}

TEST(DcShift, EventWithNoShiftBorrowsNone) {
  ExpectNoShift([](double sec) { return -15 * Square(sec, -34); }, "stands out");
  ExpectNoShift([](double sec) { return -15 * Square(sec, 45); }, "stands out");
  ExpectNoShift([](double sec) { return -15 * Fading(sec, -40, 20, 20); }, "stands out");
  ExpectNoShift([](double sec) { return -15 * Square(sec, -35) + 4 * Square(sec, 3, 20); }, "stands out");
  ExpectNoShift([](double sec) { return -15 * Square(sec, -60, 80); }, "began 60 s before");
  const Rig after_another{.earlier = {{"SD 1", -30, -2}}};
  ExpectNoShift([](double sec) { return -15 * Square(sec, -20); }, "belongs to \"SD 1\"", after_another);
  // That event has a shift of its own, and so leaves this one.
  ExpectShift([](double sec) { return -15 * Square(sec, -28, 12) - 15 * Square(sec, -4); }, -4, 30,
              after_another);
}

TEST(DcShift, WhatTheTraceDoesNotShowIsEmpty) {
  const DcShift paused =
      ShiftOf([](double sec) { return sec > 30 && sec < 60 ? kEmpty : -15 * Square(sec, 10); });
  EXPECT_NEAR(paused.onset_sec, 10, 0.4);
  EXPECT_THAT(paused.why_empty, HasSubstr("no DC shift duration"));
  ExpectNoShift([](double sec) { return -15 * Square(sec, 2); }, "too little baseline", {.from_sec = 0});
  ExpectNoShift([](double sec) { return -15 * Square(sec / 5, 4); }, "still moving", {.to_sec = 22});
  ExpectNoShift([](double sec) { return -15 * Square(sec, -20); }, "begun during a shift", {.from_sec = -10});
  ExpectNoShift([](double) { return kEmpty; }, "no samples");
}

}  // namespace
}  // namespace swellgrid
