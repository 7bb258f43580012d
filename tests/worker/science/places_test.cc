#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "core/results/metrics.h"
#include "core/results/regions.h"
#include "tests/support/status_matchers.h"
#include "tests/worker/science/made_up_wave.h"

namespace swellgrid {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

FijiRoi Rectangle(const char* name, double left, double right) {
  return {name, FijiRoi::Kind::kArea, {{{left, 57.5}, {right, 57.5}, {right, 71.5}, {left, 71.5}}}};
}

// A straight front goes right at 2 px/s up to x = 30, at 4 px/s after that, and dies at x = 110.
double TwoLayers(double x, double /*y*/) {
  return x > 110 ? 1e9 : std::min(x, 30.0) / 2 + std::max(x - 30, 0.0) / 4;
}

TEST(Regions, EachHasItsOwnOnsetAmplitudeDurationAndSpeed) {
  MadeUpWave made{
      .frames = 36, .frames_after = 200, .arrival = TwoLayers, .light = [](double sec, double since) {
        const auto ramp = [](double t) { return std::clamp(t / 4 + 0.5, 0.0, 1.0); };
        const bool slow = sec - since < 15;
        return 1 + (slow ? 0.1 : -0.2) * (ramp(since) - ramp(since - (slow ? 20 : 50)));
      }};
  SetRegions(std::vector<FijiRoi>{Rectangle("slow", 7.5, 24.5),
                                  Rectangle("fast", 39.5, 100.5),
                                  {"spot", FijiRoi::Kind::kPoint, {{{70, 64}}}},
                                  Rectangle("beyond", 120, 150),
                                  {"slanted", FijiRoi::Kind::kLine, {{{90, 10}, {50, 50}}}},
                                  {"with the front", FijiRoi::Kind::kLine, {{{70, 10}, {70, 100}}}}},
             made.settings);
  const Findings findings = Measure(made).findings;
  ASSERT_EQ(findings.regions.size(), 6);
  for (const auto& [i, onset_sec, amplitude, duration_sec, px_per_sec] :
       {std::tuple{0, 8.0, 0.1, 20, 2}, {1, 25.0, -0.2, 50, 4}, {2, 25.0, -0.2, 50, 4}}) {
    const RegionFindings& region = findings.regions[i];
    SCOPED_TRACE(region.name);
    EXPECT_NEAR(region.arrival_sec + region.signal.onset_sec, onset_sec, 0.5);
    EXPECT_NEAR(region.signal.amplitude / amplitude, 1, 0.03);
    EXPECT_NEAR(region.signal.duration_sec, duration_sec, 0.5);
    EXPECT_NEAR(region.speed / px_per_sec, 1, 0.06);
    EXPECT_EQ(region.reached_px, region.area_px);
    // The trace starts and ends at rest.
    ASSERT_EQ(region.change.size(), findings.region_frames.size());
    EXPECT_NEAR(std::ranges::max(region.change, {}, [](double change) { return std::abs(change); }),
                amplitude, 0.01);
    EXPECT_NEAR(region.change.front(), 0, 0.006);
    EXPECT_NEAR(region.change.back(), 0, 0.006);
  }
  EXPECT_EQ(findings.regions[0].area_px, 17 * 14);
  EXPECT_LT(findings.region_frames.back().value(), 30 + 130);
  EXPECT_THAT(findings.regions[3].signal.why_empty, ElementsAre(HasSubstr("never reach")));
  EXPECT_NEAR(MaxOf(findings.regions[3].change), 0, 0.003);
  EXPECT_NEAR(findings.regions[4].speed, 4 * std::numbers::sqrt2, 0.2);
  EXPECT_NEAR(findings.regions[4].length_px, 40 * std::numbers::sqrt2, 1e-9);
  EXPECT_TRUE(std::isnan(findings.regions[5].speed));
}

TEST(Regions, ShapesThatNoFileCouldGiveAreRefused) {
  v1::Settings settings;
  SetRegions(std::vector<FijiRoi>{{"lost", FijiRoi::Kind::kPoint, {{{kEmpty, 3}}}}}, settings);
  EXPECT_THAT(ErrorOf(RegionsOf(settings)), HasSubstr("\"lost\" has no usable shape"));
}

TEST(WaveTiming, LatencyRunsFromTheLastStimulusBeforeTheWave) {
  // The film has 30 s before the event, whose first two masks are empty.
  MadeUpWave made{.arrival = [](double x, double y) { return std::hypot(x - 70, y - 60) / 2 + 1.5; }};
  made.settings.add_stimulus_sec(40);
  EXPECT_THAT(Measure(made).findings.timing.why_empty, ElementsAre(HasSubstr("before the stimulus")));
  made.settings.add_stimulus_sec(26.5);
  made.settings.add_stimulus_sec(3);
  EXPECT_EQ(Measure(made).findings.timing.latency_sec, 5.5);
}

TEST(WaveTiming, ElectrodeHasAnArrivalEvenWhereItHidesTheTissue) {
  MadeUpWave made;
  made.settings.set_electrode_x_px(100);
  made.settings.set_electrode_y_px(20);
  EXPECT_NEAR(Measure(made).findings.timing.electrode_arrival_sec, 50 / 2.0 - 1, 0.2);
  made.covers = [](double, double since, int x, int y) {
    return since >= 0 && (std::abs(x - 100) > 3 || y > 23);
  };
  EXPECT_NEAR(Measure(made).findings.timing.electrode_arrival_sec, 50 / 2.0 - 1, 0.4);
  made.settings.set_electrode_x_px(140);
  EXPECT_THAT(Measure(made).findings.timing.why_empty, ElementsAre(HasSubstr("no arrival at the electrode")));
}

}  // namespace
}  // namespace swellgrid
