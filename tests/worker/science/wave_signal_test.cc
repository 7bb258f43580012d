#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "tests/worker/science/made_up_wave.h"
#include "worker/science/signal/light_samples.h"

namespace swellgrid {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using Light = decltype(MadeUpWave::light);

// Half risen at 0. It goes from 10 to 90% in 0.8 of `sec`.
double Ramp(double since, double sec = 5) { return std::clamp(since / sec + 0.5, 0.0, 1.0); }
double Plateau(double since, double lasts_sec = 25) { return Ramp(since) - Ramp(since - lasts_sec); }
// It goes from 10 to 90% in `tau` times ln 81.
double Sigmoid(double since, double tau) { return 1 / (1 + std::exp(-since / tau)); }

WaveSignal SignalOf(const Light& light, MadeUpWave wave = {.frames_after = 60}) {
  wave.light = light;
  return Measure(wave).findings.signal;
}

void ExpectPlateau(const WaveSignal& signal, double amplitude) {
  EXPECT_NEAR(signal.amplitude / amplitude, 1, 0.03) << testing::PrintToString(signal.why_empty);
  EXPECT_NEAR(signal.duration_sec, 25, 0.5);
  EXPECT_NEAR(signal.rise_sec, 4, 0.45);
  EXPECT_NEAR(signal.recovery_sec, 4, 0.45);
}

TEST(WaveSignal, HasItsSignAndSizeWhateverTheAreaAndFrameRate) {
  for (const double amplitude : {0.1, -0.2, 2.0}) {
    for (const auto& [fps, sec] : {std::pair{1, 30}, {1, 12}, {5, 15}}) {
      SCOPED_TRACE(testing::Message() << amplitude << " at " << fps << " frames/s for " << sec << " s");
      ExpectPlateau(
          SignalOf(
              [=](double, double since) { return 1 + amplitude * Plateau(since); },
              {.fps = 1.0 * fps, .frames = fps * sec, .frames_before = 30 * fps, .frames_after = 60 * fps}),
          amplitude);
    }
  }
}

TEST(WaveSignal, BlackFramesAndFlashesDoNotMoveIt) {
  for (const auto& [first, last, share] : {std::tuple{-10, -10, 0.0},
                                           {12, 12, 0.0},
                                           {35, 36, 0.05},
                                           {-25, -8, 0.0},
                                           {20, 20, 1.6},
                                           {5, 5, 0.7}}) {
    SCOPED_TRACE(first);
    ExpectPlateau(SignalOf([from = first, to = last, by = share](double sec, double since) {
                    return (1 - 0.2 * Plateau(since)) * (sec >= from && sec <= to ? by : 1);
                  }),
                  -0.2);
  }
}

TEST(WaveSignal, EarlierWaveDoesNotMoveIt) {
  const std::vector<Light> earlier = {[](double, double since) { return 1 + 0.1 * Plateau(since + 37); },
                                      [](double, double since) { return 1 - 0.3 * Plateau(since + 40); },
                                      [](double, double since) { return 1 + 0.2 * Ramp(since + 25); },
                                      [](double sec, double) { return 1 + 0.15 * Ramp(sec + 15); }};
  for (const Light& before : earlier)
    ExpectPlateau(
        SignalOf([&](double sec, double since) { return before(sec, since) * (1 + 0.1 * Plateau(since)); }),
        0.1);
  const WaveSignal on_a_tail = SignalOf([](double, double since) {
    return (1 + 0.1 * std::exp(-(since + 100) / 60)) * (1 + 0.1 * Plateau(since));
  });
  EXPECT_NEAR(on_a_tail.amplitude, 0.1, 0.005);
}

TEST(WaveSignal, SteepTailOfAnEarlierWaveAndBleachingDoNotMoveTheAmplitude) {
  for (const Light& before :
       {Light([](double, double since) { return 1 + 0.2 * std::exp(-(since + 45) / 60); }),
        Light([](double sec, double) { return std::exp(-sec / 600); })}) {
    for (const double size : {0.1, -0.1}) {
      const WaveSignal signal = SignalOf(
          [&](double sec, double since) { return before(sec, since) * (1 + size * Plateau(since)); });
      EXPECT_NEAR(signal.amplitude, size, 0.003);
    }
  }
}

TEST(WaveSignal, EarlierWavesTailAndALampsDriftDoNotChangeTheDuration) {
  const auto fading = [](double since) {
    return 0.1 * Ramp(since) * std::exp(-std::max(since - 2.5, 0.0) / 60);
  };
  for (const Light& light :
       {Light([&](double, double since) { return 1 + fading(since + 75) + fading(since); }),
        Light([&](double sec, double since) { return 1 + 0.0002 * sec + fading(since); })}) {
    const WaveSignal signal = SignalOf(light, {.frames_after = 300, .noise = 0.002});
    EXPECT_NEAR(signal.duration_sec / (2.5 + 60 * std::numbers::ln2), 1, 0.08);
    EXPECT_THAT(signal.why_empty, ElementsAre(HasSubstr("no wave recovery")));
  }
}

TEST(WaveSignal, IsTheLeadingPhaseThoughALargerOneFollows) {
  for (const double lasts_sec : {12, 25}) {
    const WaveSignal signal = SignalOf([=](double, double since) {
      return 1 + 0.03 * Plateau(since, lasts_sec) - 0.08 * Ramp(since - lasts_sec - 6);
    });
    EXPECT_NEAR(signal.amplitude, 0.03, 0.002);
    EXPECT_NEAR(signal.duration_sec, lasts_sec, 0.7);
  }
}

TEST(WaveSignal, HoldsWhenTheMasksLeadLagOrAreHeld) {
  for (const double lag_sec : {-6, 6}) {
    ExpectPlateau(SignalOf([=](double, double since) { return 1 + 0.1 * Plateau(since + lag_sec); }), 0.1);
    const WaveSignal band = SignalOf(
        [=](double, double since) {
          return 1 + Ramp(since + lag_sec, 2) * std::exp(-std::max(since + lag_sec - 1, 0.0) / 15);
        },
        {.fps = 5, .frames = 100, .frames_before = 150, .frames_after = 300});
    EXPECT_NEAR(band.amplitude, 1, 0.05);
  }
  ExpectPlateau(
      SignalOf([](double, double since) { return 1 + 0.1 * Plateau(since); },
               {.frames_after = 60,
                .covers = [](double sec, double since, int, int) { return since >= std::fmod(sec, 7); }}),
      0.1);
}

TEST(WaveSignal, SlowRecoveryIsReadAsFarAsItNeedsAndNoFurther) {
  const MeasuredWave wave =
      Measure({.frames_after = 2000, .light = [](double, double since) {
                 return 1 + 0.2 * Ramp(since) * std::exp(-std::max(since - 2.5, 0.0) / 60);
               }});
  const WaveSignal& signal = wave.findings.signal;
  EXPECT_NEAR(signal.amplitude, 0.2, 0.006);
  EXPECT_NEAR(signal.duration_sec, 2.5 + 60 * std::numbers::ln2, 2);
  EXPECT_NEAR(signal.recovery_sec, 60 * std::log(9), 5);
  EXPECT_LT(wave.read_on_sec, 300);
}

TEST(WaveSignal, BroadFrontAndFaintSignalAreMeasured) {
  const WaveSignal broad =
      SignalOf([](double, double since) { return 1 - 0.3 * (Sigmoid(since, 6) - Sigmoid(since - 130, 10)); },
               {.fps = 0.25, .frames = 8, .frames_before = 12, .frames_after = 60, .noise = 0.03});
  EXPECT_NEAR(broad.amplitude, -0.3, 0.015);
  EXPECT_NEAR(broad.duration_sec, 130, 4);
  EXPECT_NEAR(broad.rise_sec, 6 * std::log(81), 3);
  const WaveSignal faint = SignalOf([](double, double since) { return 1 + 0.03 * Plateau(since); },
                                    {.frames_after = 60, .noise = 0.03});
  EXPECT_NEAR(faint.amplitude, 0.03, 0.003);
  EXPECT_NEAR(faint.duration_sec, 25, 1.5);
}

TEST(WaveSignal, DriftDoesNotCarryThePeakAway) {
  for (const double per_sec : {-0.0005, 0.0005}) {
    const WaveSignal signal =
        SignalOf([=](double sec, double since) { return (1 + per_sec * sec) * (1 + 0.1 * Ramp(since)); });
    EXPECT_NEAR(signal.amplitude, 0.1, 0.008);
  }
}

TEST(WaveSignal, WhatTheFilmDoesNotShowIsEmptyAndSaysWhy) {
  const WaveSignal cut = SignalOf([](double, double since) { return 1 + 0.1 * Plateau(since, 40); }, {});
  EXPECT_NEAR(cut.amplitude, 0.1, 0.003);
  EXPECT_TRUE(std::isnan(cut.duration_sec) && std::isnan(cut.recovery_sec));
  EXPECT_THAT(cut.why_empty, ElementsAre(HasSubstr("the film ends")));

  // The next wave comes from elsewhere, before this one has recovered.
  const auto fading = [](double since) {
    return 0.1 * Ramp(since) * std::exp(-std::max(since - 2.5, 0.0) / 50);
  };
  const WaveSignal overtaken =
      SignalOf([&](double sec, double since) { return 1 + fading(since) + fading(2 * sec - since - 105); },
               {.frames_after = 600});
  EXPECT_NEAR(overtaken.duration_sec, 2.5 + 50 * std::numbers::ln2, 2);
  EXPECT_TRUE(std::isnan(overtaken.recovery_sec));
  EXPECT_THAT(overtaken.why_empty, ElementsAre(HasSubstr("later wave")));

  EXPECT_THAT(SignalOf([](double, double since) { return since > 0 ? 1.1 : 1; }).why_empty,
              Contains(HasSubstr("no wave rise")));
  for (const auto& [light, why] : std::vector<std::pair<Light, const char*>>{
           {[](double, double) { return 1; }, "noise"},
           {[](double, double) { return -1; }, "no positive level"},
           {[](double, double since) { return 1 + 9 * Plateau(since); }, "saturated"},
           {[](double, double since) { return 1 + 0.004 * std::max(since, 0.0); }, "still changing"},
           {[](double, double since) { return since > 0 && since < 1 ? 1.5 : 1; }, "too brief"}}) {
    const WaveSignal signal = SignalOf(light, {});
    EXPECT_TRUE(std::isnan(signal.amplitude)) << why;
    EXPECT_THAT(signal.why_empty, ElementsAre(HasSubstr(why)));
  }
}

TEST(LightSamples, MeansBeyondTheirMemoryComeBackAsTheyWere) {
  LightSamples samples({{0, 0, 1, 1}, {1, 0, 1, 1}}, /*memory_bytes=*/16);
  for (uint8_t frame = 10; frame > 0; --frame) {
    const std::array<uint8_t, 2> pixels = {frame, static_cast<uint8_t>(100 + frame)};
    samples.Add(FrameIndex(frame), {{{1, 2}}, pixels.data()});
  }
  EXPECT_TRUE(samples.frames().at(FrameIndex(1)).means.empty());
  for (const auto& [frame, light] : samples.frames()) {
    std::array<float, 2> means{};
    ASSERT_TRUE(samples.MeansOf(light, means).ok());
    EXPECT_THAT(means, ElementsAre(frame.value(), 100 + frame.value()));
  }
}

}  // namespace
}  // namespace swellgrid
