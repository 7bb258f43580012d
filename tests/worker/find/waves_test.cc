// What is a wave and what is not, on films whose geometry is known.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/worker/find/test_film.h"

namespace swellgrid {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;

// At 4 mm/min and a frame a second, whole frames alone put the front 17 µm off.
FilmFindings ExpectItsWaves(const TestFilm& film, double front_um = 30, double overlap = 0.93) {
  FilmFindings findings = film.Find();
  EXPECT_EQ(findings.waves.size(), film.waves.size());
  for (size_t i = 0; i < std::min(findings.waves.size(), film.waves.size()); ++i) {
    const WaveErrors errors = film.Compare(findings, i);
    EXPECT_GT(errors.overlap, overlap) << "wave " << i;
    EXPECT_LT(errors.front_um, front_um) << "wave " << i;
    EXPECT_GT(findings.waves[i].change * film.waves[i].change, 0) << "wave " << i;
    EXPECT_GE(findings.waves[i].confidence, 0.5);
  }
  return findings;
}

void ExpectNoWaveBut(const TestFilm& film, const std::string& doubt) {
  const FilmFindings findings = film.Find();
  EXPECT_EQ(findings.waves.size(), 0);
  EXPECT_THAT(findings.doubtful, Contains(Field(&WaveCandidate::doubt, HasSubstr(doubt))));
}

bool Everywhere(Place /*at*/) { return true; }

double Bell(double x) { return std::exp(-x * x); }

using Lamp = std::function<double(Place, double seconds)>;

// Smooth if `sharpness` is small, and square if it is large.
Lamp RollingBands(double period_sec, double sharpness) {
  return [=](Place at, double t) {
    return 1 + 0.03 * std::tanh(sharpness * std::sin(2 * CV_PI * (at.y / 2 - t / period_sec))) /
                   std::tanh(sharpness);
  };
}

// It stops growing when it is 2 mm across.
Lamp GrowingBubble(double rim, double inside) {
  return [=](Place at, double t) {
    const double within = std::clamp((t - 20) * 0.015, 0.0, 1.0) - cv::norm(at - Place(2, 1.4));
    return 1 + rim * Bell(within / 0.06) + inside * Risen(within, 0.03);
  };
}

double UnevenBleaching(Place at, double t) { return 1 - 0.4 * (1 - std::exp(-t / (30 + 30 * at.x))); }

TEST(Waves, OfEitherSignRunFromTheFirstArrivalToTheLast) {
  for (const double change : {0.1, -0.1}) {
    const FilmFindings findings = ExpectItsWaves({.waves = {{.change = change}}}, 22, 0.98);
    ASSERT_EQ(findings.waves.size(), 1);
    // The furthest corner is 3.1 mm from the origin.
    EXPECT_NEAR(findings.waves[0].frames.first.value(), 26, 1);
    EXPECT_NEAR(findings.waves[0].frames.last.value(), 25 + 3.1 * 15, 1.5);
    EXPECT_NEAR(findings.waves[0].change, change, 0.01);
    EXPECT_NEAR(findings.waves[0].area_px, 80 * 36, 60);
  }
}

TEST(Waves, AreTheSameUnderAFinerAndFasterCamera) {
  const TestFilm fine{.size = {168, 240}, .px_per_mm = 60, .fps = 2.5, .frames = 210};
  const FilmFindings findings = ExpectItsWaves(fine, 12, 0.97);
  ASSERT_EQ(findings.waves.size(), 1);
  EXPECT_NEAR(fine.SecondsOf(findings.waves[0].frames.last), 25 + 3.1 * 15, 1.5);
}

TEST(Waves, AreFoundAtTheSlowestAndFastestSpeedsAndRates) {
  ExpectItsWaves({.fps = 0.2, .frames = 60, .waves = {{.start_sec = 50, .mm_per_min = 1}}});
  ExpectItsWaves({.size = {28, 40},
                  .px_per_mm = 10,
                  .fps = 50,
                  .frames = 1900,
                  .waves = {{.start_sec = 10, .mm_per_min = 10}}},
                 30, 0.9);
}

TEST(Waves, AsFaintAsThePixelsNoiseAreFoundUnderFlickerAndRipples) {
  const auto lamp = [](Place at, double t) {
    return (1 + 0.01 * std::sin(t * t)) * (t > 47 ? 1.06 : 1) *
           (1 + 0.01 * std::sin(1.1 * t + 1.3 * at.x - at.y));
  };
  // So near the noise, the last bit of a sum moves the front by up to 15 µm.
  ExpectItsWaves({.frames = 200, .noise = 0.02, .waves = {{.change = 0.025}}, .lamp = lamp}, 60, 0.88);
}

TEST(Waves, StayOnTheTissueWhenTheStageCreepsAndIsKnocked) {
  const auto stage = [](double t) { return Place(0.0005 * t, 0) + (t > 44 ? Place(-0.17, 0.22) : Place()); };
  const FilmFindings findings = ExpectItsWaves({.stage = stage}, 30, 0.9);
  for (const int frame : {20, 44, 45, 99}) {
    EXPECT_NEAR(findings.timeline[frame].shift_px.x, 20 * stage(frame).x, 0.15) << frame;
    EXPECT_NEAR(findings.timeline[frame].shift_px.y, 20 * stage(frame).y, 0.15) << frame;
  }
}

TEST(Waves, InAPictureWithNoTextureAreNotTakenForTheStage) {
  const FilmFindings findings = ExpectItsWaves({.contrast = 0});
  for (const TimelineFrame& frame : findings.timeline) EXPECT_EQ(frame.shift_px, Point());
}

TEST(Waves, GoOnBehindAVesselAndAClosedShutter) {
  const auto beside_vessel = [](Place at) { return at.y > 0.5 && at.y < 2.3 && std::abs(at.x - 2.2) > 0.1; };
  const FilmFindings hidden = ExpectItsWaves({.waves = {{.carries = beside_vessel}}}, 30, 0.92);
  ASSERT_EQ(hidden.waves.size(), 1);
  EXPECT_NEAR(hidden.waves[0].area_px, 80 * 36, 70);
  ExpectItsWaves({.lamp = [](Place, double t) { return t > 40 && t < 48 ? 0.03 : 1; }});
}

TEST(Waves, AreOneEventOnBothSidesOfAWideObstacle) {
  const auto beside_it = [](Place at) { return at.y > 0.5 && at.y < 2.3 && std::abs(at.x - 2.4) > 0.3; };
  ExpectItsWaves({.waves = {{.carries = beside_it}}});
}

TEST(Waves, CountOnceAtTheirLeadingEdgeThoughASecondPhaseIsLarger) {
  const auto two_phases = [](double since) {
    return Risen(since) - Risen(since - 22, 2.5) - 3 * Risen(since - 30, 4);
  };
  ExpectItsWaves({.frames = 150, .noise = 0.005, .waves = {{.change = 0.03, .course = two_phases}}});
}

TEST(Waves, ThatFollowEachOtherAreApartThoughTheyOverlapInTime) {
  const auto fading = [](double since) { return Risen(since) * std::exp(-std::max(since - 4, 0.0) / 40); };
  const FilmFindings findings =
      ExpectItsWaves({.frames = 210,
                      .waves = {{.mm_per_min = 2, .course = fading},
                                {.start_sec = 90, .mm_per_min = 2, .change = 0.07, .course = fading}}});
  ASSERT_EQ(findings.waves.size(), 2);
  EXPECT_LT(findings.waves[1].frames.first, findings.waves[0].frames.last);
}

TEST(Waves, FromTwoOriginsThatMeetAreOneEvent) {
  const auto left = [](Place at) { return at.y > 0.5 && at.y < 2.3 && at.x < 2; };
  const auto right = [](Place at) { return at.y > 0.5 && at.y < 2.3 && at.x >= 2; };
  const FilmFindings findings =
      TestFilm{.waves = {{.origin = {0.3, 1.4}, .carries = left}, {.origin = {3.7, 1.4}, .carries = right}}}
          .Find();
  ASSERT_EQ(findings.waves.size(), 1);
  EXPECT_NEAR(findings.waves[0].area_px, 80 * 36, 70);
}

TEST(Waves, ThatBrightenOneLayerAndDarkenTheNextAreOneEvent) {
  const auto upper = [](Place at) { return at.y > 0.5 && at.y < 1.5; };
  const auto lower = [](Place at) { return at.y >= 1.5 && at.y < 2.3; };
  TestFilm film{.waves = {{.carries = upper}, {.change = -0.07, .carries = lower}}};
  const FilmFindings findings = film.Find();
  ASSERT_EQ(findings.waves.size(), 1);
  film.waves = {TestWave()};
  EXPECT_GT(film.Compare(findings).overlap, 0.95);
  EXPECT_LT(film.Compare(findings).front_um, 30);
}

TEST(Waves, AreOneEventThoughAFoldHoldsThemUp) {
  const auto before = [](Place at) { return at.y > 0.5 && at.y < 2.3 && at.x < 2.4; };
  const auto beyond = [](Place at) { return at.y > 0.5 && at.y < 2.3 && at.x >= 2.5; };
  const FilmFindings findings =
      TestFilm{.frames = 130, .waves = {{.carries = before}, {.start_sec = 50, .carries = beyond}}}.Find();
  ASSERT_EQ(findings.waves.size(), 1);
  EXPECT_NEAR(findings.waves[0].area_px, 80 * 36, 100);
  EXPECT_NEAR(findings.waves[0].frames.last.value(), 50 + 3.1 * 15, 1.5);
}

TEST(Waves, AreFoundWhereOnlySomeCellsHoldAnIndicator) {
  const auto labelled = [](Place at) {
    const int cell = cvFloor(at.x * 10) + 40 * cvFloor(at.y * 10);
    return at.y > 0.5 && at.y < 2.3 && std::sin(1.0 * cell * cell) > 0;
  };
  const FilmFindings findings = TestFilm{.waves = {{.change = 0.6, .carries = labelled}}}.Find();
  ASSERT_EQ(findings.waves.size(), 1);
  EXPECT_NEAR(findings.waves[0].area_px, 80 * 36, 400);
}

TEST(Waves, AreFoundAsAThinRingThatDiesOutAndAsABandInAStrip) {
  const auto near_origin = [](Place at) { return cv::norm(at - Place(2, 1.4)) < 1.1; };
  ExpectItsWaves(
      {.waves = {
           {{2, 1.4}, 25, 2, 0.3, [](double since) { return Bell(since / 2.4 - 0.83); }, near_origin}}});
  const auto brief = [](double since) { return Risen(since, 0.6) * std::exp(-std::max(since - 1, 0.0) / 5); };
  const auto strip = [](Place at) { return at.y > 1 && at.y < 1.7; };
  ExpectItsWaves({.waves = {{{0, 1.4}, 20, 4, 0.4, brief, strip}}});
}

TEST(Waves, ThatCrossTheWholeViewEveryMinuteAreNotTakenForBands) {
  const auto passing = [](double since) { return Risen(since) - Risen(since - 28, 4); };
  TestFilm film{.size = {42, 60}, .px_per_mm = 15, .frames = 330, .waves = {}};
  for (int i = 0; i < 5; ++i)
    film.waves.push_back({{2, -30}, 15.0 + 60 * i - 450, 4, 0.1, passing, Everywhere});
  ExpectItsWaves(film);
}

TEST(Waves, ThatComeEveryMinuteAreFoundThoughTheyGoAsFastAsTheyCame) {
  for (const double lasting_sec : {7, 26}) {
    const auto passing = [=](double since) { return Risen(since) - Risen(since - lasting_sec); };
    TestFilm film{.size = {42, 60}, .px_per_mm = 15, .frames = 330, .waves = {}};
    for (int i = 0; i < 5; ++i) film.waves.push_back({.start_sec = 20.0 + 62 * i, .course = passing});
    ExpectItsWaves(film, 30, 0.9);
  }
}

TEST(Waves, AreFoundUnderRollingBandsAndUnevenBleaching) {
  ExpectItsWaves({.frames = 200, .waves = {{.start_sec = 60}}, .lamp = RollingBands(40, 0.1)});
  ExpectItsWaves({.frames = 200, .waves = {{.start_sec = 60}}, .lamp = UnevenBleaching});
}

TEST(Waves, AsBroadAsTheViewAreFoundIn63GreysAfterThreeFramesOfBaseline) {
  const TestWave broad{{0, 1.4}, 36, 5, -0.35, [](double since) { return Risen(since, 10); }, Everywhere};
  // Frames 2 s apart put the front 42 µm off by themselves.
  ExpectItsWaves({.fps = 0.5,
                  .frames = 60,
                  .noise = 0.03,
                  .usual_light = 55,
                  .type = PixelType::kUint8,
                  .waves = {broad}},
                 80);
}

TEST(Waves, ThatFillAViewUnderAMillimetreWideAreFound) {
  const auto band = [](double since) { return Risen(since, 0.6) * std::exp(-std::max(since - 2, 0.0) / 15); };
  ExpectItsWaves({.px_per_mm = 120,
                  .fps = 4,
                  .frames = 240,
                  .noise = 0.08,
                  .waves = {{{-0.5, 0.1}, 15, 3, 1.5, band, Everywhere}}});
}

TEST(Waves, AreFoundInAVideoThatRepeatsEachFrame) { ExpectItsWaves({.repeats = 3}, 40); }

TEST(Waves, AreFoundInFramesOfDifferencesAroundZero) {
  ExpectItsWaves({.contrast = 0, .type = PixelType::kFloat32, .waves = {{.change = -0.1}}});
}

TEST(Waves, KeepTheirTimesOnAnUnevenClockWithAPause) {
  TestFilm film{.fps = 0.5, .frames = 70};
  for (int i = 0; i < film.frames; ++i)
    film.times.push_back(2 * i + 0.9 * std::sin(i * i) + (i > 55 ? 3600 : 0));
  ExpectItsWaves(film, 50);
}

TEST(Waves, AreFoundAcrossTheStretchesOfALongFilm) {
  const auto passing = [](double since) { return Risen(since) - Risen(since - 90, 15); };
  TestFilm film{.size = {28, 40}, .px_per_mm = 10, .frames = 1440, .waves = {}};
  // Stretches end at frames 480 and 960.
  for (const double start : {30, 460, 935, 1350})
    film.waves.push_back({.start_sec = start, .course = passing});
  ExpectItsWaves(film, 30, 0.9);
}

TEST(Waves, AreFoundWithNoRateOrScaleAndTheUserIsTold) {
  const FilmFindings findings = ExpectItsWaves({.calibrated = false});
  EXPECT_THAT(findings.notices, ::testing::ElementsAre(HasSubstr("--fps"), HasSubstr("--px-per-mm")));
  ExpectItsWaves(
      {.size = {28, 40}, .px_per_mm = 10, .fps = 30, .frames = 2700, .noise = 0.05, .calibrated = false}, 30,
      0.9);
}

TEST(NoWave, IsInNoiseOrUnderATroubledLamp) {
  const auto lamp = [](Place at, double t) {
    const double wash = 0.04 * Risen(t - 30 - at.x, 2), flash = t > 55 && t < 70 && at.x < 2 ? 0.3 : 0;
    return (t > 80 && t < 85 ? 0.02 : 1) * (1 - 0.001 * t + wash + flash);
  };
  EXPECT_EQ(TestFilm({.waves = {}}).Find().waves.size(), 0);
  EXPECT_EQ(TestFilm({.waves = {}, .lamp = lamp}).Find().waves.size(), 0);
}

TEST(NoWave, IsInActivityThatComesAndGoesInPlace) {
  // Three patterns, each with its own rhythm of slow swells and quick flashes, and a seizure.
  const auto activity = [](Place at, double t) {
    double light = t > 120 && t < 138 && at.x < 2 ? 1.35 : 1;
    for (const int k : {1, 2, 3}) {
      const double strength =
          0.02 * std::sin(0.11 * k * t + std::sin(0.05 * t)) + (std::sin(k * t * t) > 0.7 ? 0.05 : 0);
      light += strength * std::sin(1.3 * k * at.x + (4 - k) * at.y + k);
    }
    return light;
  };
  EXPECT_EQ(TestFilm({.frames = 260, .waves = {}, .lamp = activity}).Find().waves.size(), 0);
}

TEST(NoWave, IsInAFilmThatIsTinyShortOrBlank) {
  for (const Size size : {Size{1, 1}, {1, 40}, {3, 2}, {56, 80}}) {
    for (const int frames : {1, 2, 5, 70}) {
      for (const double light : {0, 2000}) {
        const FilmFindings findings =
            TestFilm{.size = size, .frames = frames, .usual_light = light, .waves = {}}.Find();
        EXPECT_EQ(findings.waves.size(), 0);
        EXPECT_EQ(findings.timeline.size(), frames);
      }
    }
  }
}

TEST(NoWave, IsABubbleThatDriftsAtAWavesSpeed) {
  for (const double radius : {0.2, 0.5}) {
    const auto bubble = [radius](Place at, double t) {
      const double away = cv::norm(at - Place(0.06 * (t - 30), 1.3)) / radius;
      return 1 + 0.15 * Risen(0.7 - away, 0.08) - 0.5 * std::exp(-std::pow((away - 1) / 0.2, 2));
    };
    ExpectNoWaveBut({.frames = 140, .waves = {}, .lamp = bubble}, "bubble");
  }
}

TEST(NoWave, IsAShadowThatPassesAtAWavesSpeed) {
  const auto shadow = [](Place at, double t) {
    return 1 - 0.15 * std::exp(-std::pow((at.x - 0.1 * (t - 50)) / 0.6, 2));
  };
  ExpectNoWaveBut({.frames = 140, .waves = {}, .lamp = shadow}, "shadow");
}

TEST(NoWave, IsInBandsOfLightThatRollByAtAWavesSpeed) {
  for (const Lamp& bands : {RollingBands(40, 0.1), RollingBands(40, 4), RollingBands(90, 0.1)})
    EXPECT_EQ(TestFilm({.frames = 240, .waves = {}, .lamp = bands}).Find().waves.size(), 0);
}

TEST(NoWave, IsTheRimOfAGrowingBubble) {
  for (const Lamp& bubble :
       {GrowingBubble(-0.3, 0), GrowingBubble(-0.4, 0.15), GrowingBubble(-0.35, -0.2), GrowingBubble(0.3, 0)})
    ExpectNoWaveBut({.frames = 150, .waves = {}, .lamp = bubble}, "rim");
}

TEST(NoWave, IsBleachingThatIsFasterOnOneSide) {
  EXPECT_EQ(TestFilm({.frames = 240, .waves = {}, .lamp = UnevenBleaching}).Find().waves.size(), 0);
}

TEST(NoWave, IsAPipetteThatIsMovedIntoTheView) {
  const auto pipette = [](Place at, double t) {
    const double behind_tip = std::min(0.05 * (t - 20), 1.8) - at.y;
    return 1 - 0.4 * Risen(behind_tip, 0.02) * Risen(0.17 - std::abs(at.x - 2), 0.015);
  };
  ExpectNoWaveBut({.waves = {}, .lamp = pipette}, "pipette");
}

TEST(NoWave, IsADyeThatFlowsInAtAWavesSpeed) {
  const auto dye = [](Place at, double t) {
    return 1 - 0.12 * Risen(0.1 * (t - 40) - at.x, 0.15 + 0.002 * std::max(t - 40, 0.0));
  };
  ExpectNoWaveBut(
      {.size = {50, 80}, .px_per_mm = 10, .frames = 170, .noise = 0.003, .waves = {}, .lamp = dye}, "blurs");
}

TEST(NoWave, IsTissueThatTheStageMovesOutOfTheView) {
  const auto stage = [](double t) { return Place(std::clamp(0.05 * (t - 30), 0.0, 1.2), 0); };
  // A slanting edge of the tissue runs along the edge of the view as it leaves.
  const auto shading = [&](Place at, double t) {
    return 1 - 0.6 * Risen(at.x - stage(t).x - 3.4 - 0.35 * (at.y - 1.4), 0.03);
  };
  EXPECT_EQ(TestFilm({.waves = {}, .lamp = shading, .stage = stage}).Find().waves.size(), 0);
}

TEST(NoWave, IsAPuffThatOnlyDiffuses) {
  const auto puff = [](Place at, double t) {
    const double spread = 0.02 + 0.016 * (t - 30), away = cv::norm(at - Place(2, 1.4));
    return t <= 30 ? 1 : 1 + 0.5 * std::tanh(0.3 / spread * std::exp(-away * away / spread));
  };
  EXPECT_EQ(TestFilm({.frames = 160, .waves = {}, .lamp = puff}).Find().waves.size(), 0);
}

TEST(NoWave, IsAFrontFarFasterThanAnyWave) { ExpectNoWaveBut({.waves = {{.mm_per_min = 22}}}, "too fast"); }

}  // namespace
}  // namespace swellgrid
