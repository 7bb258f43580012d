// The figures of a wave, against films whose geometry is known.

#include <cmath>
#include <functional>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <set>
#include <sstream>

#include "core/cohort/comparison_figure.h"
#include "core/draw/canvas.h"
#include "core/draw/map_figure.h"
#include "core/formats/pdf/pdf_pictures.h"
#include "core/outputs/event/arrival_files.h"
#include "core/outputs/event/contour_map.h"
#include "core/outputs/figures/kymograph.h"
#include "core/outputs/figures/map_lines.h"
#include "core/outputs/output_table.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

// 150 frames of 120×160, at 2 frames a second and 40 pixels a millimetre. The event starts at frame 10. A
// pixel is 10% brighter from the wave's arrival on, and the baseline has a black frame.
class AKnownWave : public testing::Test, public EventFilm {
 protected:
  static constexpr Size kSize = {120, 160};
  static constexpr double kPxPerFrame = 2;

  // `distance` is how far the wave has to go to a pixel, or negative if it never gets there.
  void Spread(const std::function<double(int y, int x)>& distance) {
    results_.measurements.frame_size = size_;
    WaveSpread& spread =
        results_.findings.spread.emplace(WaveSpread{.first_arrival = 1000, .speed = {.median = kPxPerFrame}});
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 0; x < size_.width; ++x) {
        const int arrival = distance(y, x) < 0 ? -1 : std::ceil(distance(y, x) / kPxPerFrame);
        results_.measurements.arrival_frame.push_back(arrival);
        if (arrival < 0) continue;
        ++spread.recruited_px;
        spread.first_arrival = std::min(spread.first_arrival, arrival);
        spread.last_arrival = std::max(spread.last_arrival, arrival);
      }
    }
  }
  void SpreadAt30Degrees() {
    Spread([](int y, int x) { return x * std::sqrt(3) / 2 + y / 2.0; });
  }
  Polyline Path() const { return MainPath(results_.measurements, *results_.findings.spread); }

  FrameFormat format() const override { return {size_, PixelType::kUint16}; }
  std::vector<FrameIndex> frames() const override {
    std::vector<FrameIndex> all(150);
    for (int i = 0; i < 150; ++i) all[i] = FrameIndex(i);
    return all;
  }
  absl::Status Read(FrameIndex frame, MutableBytes into) const override {
    auto* pixels = reinterpret_cast<uint16_t*>(into.data());
    for (const int arrival : results_.measurements.arrival_frame)
      *pixels++ = frame.value() == 4 ? 0 : (arrival >= 0 && frame.value() - 10 >= arrival ? 1100 : 1000);
    return absl::OkStatus();
  }
  absl::StatusOr<FrameView> Grey(FrameIndex /*frame*/, Buffer& /*pixels*/) const override {
    return FrameView{{kSize}, grey_.data()};
  }
  std::vector<Point> OutlineOf(FrameIndex frame) const override {
    outlined_.insert(frame.value() - 10);
    return {{0, 0}, {static_cast<float>(frame.value()), 0}, {0, 100}};
  }

  Size size_ = kSize;
  const Scratch scratch_;
  const std::vector<uint8_t> grey_ = std::vector<uint8_t>(kSize.pixels(), 100);
  const Event event_{.id = "e",
                     .frames = {FrameIndex(10), FrameIndex(119)},
                     .baseline = {FrameIndex(0), FrameIndex(9)},
                     .calibration = {.fps = 2, .px_per_mm = 40}};
  v1::Settings settings_;
  EventResults results_{event_, settings_};
  StagedFolder folder_{LocalFileSystem(), scratch_.path(), false};
  std::vector<std::string> notices_;
  const EventWriting writing_{results_, *this, folder_, notices_};
  mutable std::set<int> outlined_;
};

TEST(AreaMeans, AreThoseOfOpenCv) {
  for (const auto& [from, to] : {std::pair<Size, Size>{{110, 161}, {49, 72}},
                                 {{73, 2}, {72, 2}},
                                 {{60, 90}, {20, 30}},
                                 {{3, 500}, {1, 72}}}) {
    cv::Mat_<uint16_t> frame(from.height, from.width);
    cv::randu(frame, 0, 65'536);
    cv::Mat_<float> expected, reduced(to.height, to.width);
    cv::resize(cv::Mat_<float>(frame), expected, reduced.size(), 0, 0, cv::INTER_AREA);
    std::vector<PixelRun> whole(to.height);
    for (int y = 0; y < to.height; ++y) whole[y] = PixelRun(y, 0, to.width);
    AreaMeans(from, to).Reduce({{from, PixelType::kUint16}, frame.data}, whole,
                               {reduced[0], reduced.total()});
    EXPECT_LT(cv::norm(reduced, expected, cv::NORM_INF), 0.02) << ToString(from);
  }
}

TEST_F(AKnownWave, ThatIsPlaneHasAMainPathAtRightAnglesToItsFrontAndNotAlongTheDiagonal) {
  SpreadAt30Degrees();
  const Polyline path = Path();
  ASSERT_FALSE(path.empty());
  const double right = path.back().x - path.front().x, down = path.back().y - path.front().y;
  EXPECT_NEAR(std::atan2(down, right) * 180 / std::numbers::pi, 30, 1);
  EXPECT_GT(right, 155);
}

TEST_F(AKnownWave, InACurvedBandHasAMainPathThatFollowsTheBand) {
  Spread([](int y, int x) {
    const double radius = std::hypot(x - 80, y - 110);
    return y <= 110 && radius > 55 && radius < 75 ? 65 * std::atan2(110 - y, x - 80) : -1;
  });
  const Polyline path = Path();
  ASSERT_FALSE(path.empty());
  EXPECT_GT(path.front().x, 130);
  EXPECT_LT(path.back().x, 30);
  for (const Point point : path) EXPECT_NEAR(std::hypot(point.x - 80, point.y - 110), 65, 11);
}

TEST_F(AKnownWave, ThatArrivesEverywhereAtOnceHasNoPathAndNoKymograph) {
  Spread([](int, int) { return 4; });
  EXPECT_TRUE(Path().empty());
  Must(std::get<EventWriterFunction*>(RowOf(v1::OUTPUT_FIGURES).event)(writing_));
  EXPECT_THAT(notices_, testing::ElementsAre(testing::HasSubstr("kymograph")));
  EXPECT_THAT(ContentsOf(scratch_ / "figures/arrival_map.svg"), testing::HasSubstr("<image"));
}

TEST_F(AKnownWave, HasAFrontOnlyWhereItStillAdvances) {
  Spread([](int y, int x) { return y < 30 ? -1 : std::hypot(x - 80, y - 40); });
  const std::vector<Polyline> front = FrontAt(results_.measurements, 15);
  ASSERT_EQ(front.size(), 1);
  for (const Point point : front[0]) EXPECT_NEAR(std::hypot(point.x - 80, point.y - 40), 30, 1.5);
  EXPECT_TRUE(FrontAt(results_.measurements, 100).empty());
}

TEST_F(AKnownWave, InLargeFramesHasTheSameChangeNearALineWhenOnlyThatPartIsReduced) {
  size_ = {60, 1000};
  Spread([](int y, int x) { return (7 * y + 3 * x) % 40; });
  const ChangeFilm film = Must(ChangeFilm::Open(writing_));
  const std::vector<LineStop> places = {{.at = {500, 30}}, {.at = {0, 0}}, {.at = {1003, 59}}};
  const FloatImage whole = Must(film.Change(FrameIndex(20)));
  const FloatImage part = Must(film.Change(FrameIndex(20), film.PartAround(places, 3)));
  for (const LineStop& place : places) {
    for (int y = 0; y < whole.size.height; ++y) {
      for (int x = 0; x < whole.size.width; ++x) {
        if (std::abs(y - place.at.y * 0.72) > 4 || std::abs(x - place.at.x * 0.72) > 4) continue;
        ASSERT_EQ(part.at(y, x), whole.at(y, x)) << y << ", " << x;
      }
    }
  }
  EXPECT_NE(part.at(20, 200), whole.at(20, 200));
}

TEST_F(AKnownWave, HasAKymographWithItsChangeAndItsSpeed) {
  SpreadAt30Degrees();
  const ChangeFilm film = Must(ChangeFilm::Open(writing_));
  std::vector<RoiPoint> line;
  for (const Point point : Path()) line.push_back({point.x, point.y});
  const Kymograph kymograph =
      Must(MakeKymographs(film, std::vector<std::vector<RoiPoint>>{{{0, 5}, {9, 5}}, line}))[1];
  const auto [rows, columns] = kymograph.change.size;
  EXPECT_EQ(kymograph.times.low, -5);
  EXPECT_NEAR(kymograph.change.at(rows / 2, 0), 0, 1e-4);
  EXPECT_NEAR(kymograph.change.at(rows / 2, columns - 1), 0.1, 1e-4);
  const auto arrival_sec = [&](int row) {
    int column = 0;
    while (kymograph.change.at(row, column) < 0.05) ++column;
    return column * (kymograph.times.high - kymograph.times.low) / (kymograph.change.size.width - 1);
  };
  const double mm = 0.8 * kymograph.length_px / 40,
               seconds = arrival_sec(rows / 10) - arrival_sec(rows * 9 / 10);
  EXPECT_NEAR(60 * mm / seconds, 6, 0.15);
}

TEST_F(AKnownWave, TakesItsColourRangesFromItselfOrFromTheOptions) {
  SpreadAt30Degrees();
  EXPECT_THAT(Must(ChangeFilm::Open(writing_)).colour_scale().values.high,
              testing::AllOf(testing::Ge(10), testing::Le(15)));
  settings_.set_map_percent(40);
  settings_.set_map_seconds(300);
  Must(std::get<EventWriterFunction*>(RowOf(v1::OUTPUT_FIGURES).event)(writing_));
  EXPECT_THAT(ContentsOf(scratch_ / "figures/frames.svg"), testing::HasSubstr(">−40<"));
  EXPECT_THAT(ContentsOf(scratch_ / "figures/arrival_map.svg"), testing::HasSubstr(">300<"));
}

TEST_F(AKnownWave, HasAMapThatTellsOutsideTheRoiFromNotReached) {
  Spread([](int /*y*/, int x) { return x < 50 ? x : -1; });
  auto roi = std::make_shared<BitMask>(kSize);
  for (int y = 0; y < kSize.height; ++y) roi->Add(PixelRun{static_cast<uint16_t>(y), 0, 100});
  results_.measurements.roi = roi;
  MapFigure figure(kSize, kSize.width);
  DrawArrivals(Metrics(event_, results_.measurements, AreaKind::kPixels), *results_.findings.spread, figure);
  const uint32_t* row = figure.canvas().row(figure.area().y + 60) + figure.area().x;
  EXPECT_EQ(row[75] & kWhite, swellgrid::Grey(row[75] & 255));
  EXPECT_LT(row[75] & 255, 240);
  EXPECT_EQ(row[130] & kWhite, kWhite);
}

TEST_F(AKnownWave, OfManyFramesHasAContourMapOfOutlinesAtRoundTimes) {
  Must(std::get<EventWriterFunction*>(RowOf(v1::OUTPUT_CONTOUR_MAP).event)(writing_));
  EXPECT_THAT(outlined_, testing::ElementsAre(0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 109));
}

TEST(AContourMap, MayShowTheFrameNearestToEachRoundTimeOfAnySpanAndFewOthers) {
  for (const double fps : {0.3, 1.0, 2.0, 7.3, 50.0}) {
    const Event event{.frames = {FrameIndex(10), FrameIndex(4009)}, .calibration = {.fps = fps}};
    const FrameIndex first(17);
    int kept = 0;
    for (FrameIndex last = first + 1; last <= event.frames.last; ++last) {
      kept += ContourMapMayShow(event, first, last) ? 1 : 0;
      for (const Tick& time : TicksBetween(ClockAt(event, first), ClockAt(event, last), 24)) {
        // Both, where it lies half-way between two.
        for (const double nudge : {-1e-6, 1e-6}) {
          const FrameIndex nearest =
              event.frames.first + static_cast<int>(std::lround(time.value * fps + nudge));
          ASSERT_TRUE(nearest >= last || ContourMapMayShow(event, first, nearest))
              << fps << " " << time.value;
        }
      }
    }
    EXPECT_LT(kept, 700) << fps;
  }
}

TEST(AJournalFigure, HasEachPicturesPngPixelsInAPdfWhoseTableFindsEveryObject) {
  JournalFigure figure({100, 100});
  std::vector<std::string> expected;
  for (const Size size : {Size{30, 20}, {7, 1}, {30, 21}}) {
    Canvas picture(size);
    picture.Fill({0, 2, 9, size.width}, 0x123456);
    figure.Image({10, 10, 50, 50}, picture);
    // Its one chunk of pixels has 41 bytes before it and 16 after.
    const std::string png = Must(picture.Png()), pixels = png.substr(41, png.size() - 57);
    expected.push_back(fmt::format("/Columns {} >> /Length {} >>\nstream\n{}\nendstream", size.width,
                                   pixels.size(), pixels));
  }
  const std::string pdf = Must(figure.Finish()).pdf;
  std::istringstream table(pdf.substr(std::stoul(pdf.substr(pdf.rfind("startxref") + 9))));
  std::string word;
  size_t start = 0, count = 0, found = 0;
  table >> word >> start >> count;
  ASSERT_EQ(word, "xref");
  for (size_t number = 0; number < count; ++number) {
    table >> start >> word >> word;
    if (word != "n") continue;
    const std::string object = pdf.substr(start, pdf.find("endobj", start) - start);
    EXPECT_THAT(object, testing::StartsWith(fmt::format("{} 0 obj", number)));
    // Cairo numbers them in the order in which they are drawn.
    if (object.find("/Subtype /Image") != std::string::npos) {
      EXPECT_THAT(object, testing::HasSubstr(expected.at(found++)));
    }
  }
  EXPECT_EQ(found, expected.size());
}

TEST(AJournalFigure, IsRefusedIfItsPdfLacksAPlaceholderOrATable) {
  const std::string png = Must(Canvas({2, 2}).Png()), pdf = Must(JournalFigure({10, 10}).Finish()).pdf;
  EXPECT_EQ(Must(WithPictures(pdf, {})), pdf);
  EXPECT_FALSE(WithPictures(pdf, {png}).ok());
  EXPECT_FALSE(WithPictures(pdf.substr(0, pdf.size() / 2), {}).ok());
}

TEST(AComparisonFigure, HasADotForEachWaveAndAnimalAndKeepsNamesAsText) {
  Study study{.figures = {FigureNamed("overall_avg_speed_um_per_sec")},
              .animal_column = 0,
              .groups = {"sham", "<b>K&\tCl"}};
  for (size_t i = 0; i < 5; ++i) {
    const double mean = 2.0 + i;
    study.recordings.push_back(
        {.animal = i, .group = i / 3, .values = {{mean - 1, kEmpty, mean + 1}}, .means = {mean}});
    study.animals.push_back({.name = i, .group = i / 3, .recordings = {i}, .means = {mean}});
  }
  study.comparisons.push_back({.a = 0, .b = 1, .p = 0.0123});
  const FigureFiles files = Must(ComparisonFigure(study, 0));
  for (const char* text : {R"(width="85.0mm")", ">sham<", ">&lt;b&gt;K&amp; Cl<", ">n = 3 animals<",
                           ">n = 2 animals<", ">p = 0.012<", "(mm/min)<", ">0.40<"})
    EXPECT_THAT(files.svg, testing::HasSubstr(text));
  int dots = 0;
  for (size_t at = 0; (at = files.svg.find("<circle", at + 1)) != std::string::npos;) ++dots;
  // An animal's dot has a rim.
  EXPECT_EQ(dots, 10 + 2 * 5);
  // 85 mm is 240.9 points. Text that can be read back has a table to Unicode.
  EXPECT_THAT(files.pdf,
              testing::AllOf(testing::HasSubstr("/MediaBox [ 0 0 240.9"), testing::HasSubstr("/ToUnicode"),
                             testing::Not(testing::HasSubstr("/CreationDate"))));
}

}  // namespace
}  // namespace swellgrid
