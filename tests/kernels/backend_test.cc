// Both back ends against OpenCV and against slow, obvious versions.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>
#include <numbers>
#include <random>

#include "kernels/baseline_plan.h"
#include "tests/support/on_each_backend.h"
#include "tests/support/random_masks.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

// Single pixels, rows that no vector divides, and rows longer than a kernel's stretch.
constexpr Size kSizes[] = {{1, 1}, {2, 3}, {5, 1}, {17, 64}, {33, 129}, {41, 380}, {9, 1100}};

double MedianOf(std::vector<float> values) {
  std::sort(values.begin(), values.end());
  return (double{values[(values.size() - 1) / 2]} + values[values.size() / 2]) / 2;
}

class Kernels : public OnEachBackend {
 protected:
  void Open(const Scene& scene) {
    lane_.reset();
    workspace_ = Must(backend().NewWorkspace(scene));
    lane_ = Must(workspace_->NewLane());
    size_ = scene.format.size;
  }

  cv::Mat Noise(int type, double low = 0, double high = 120) {
    cv::Mat frame(size_.height, size_.width, type);
    random_.fill(frame, cv::RNG::UNIFORM, low, high);
    return frame;
  }

  cv::Mat Processed(const cv::Mat& frame, Point offset = {}) {
    Must(lane_->Load(frame.data, offset));
    cv::Mat values(frame.size(), CV_32F);
    Must(lane_->CopyProcessed({values.ptr<float>(), values.total()}));
    return values;
  }

  cv::Mat Rendered(Picture picture, std::optional<Range> range = std::nullopt) {
    std::vector<uint8_t> bytes;
    Must(lane_->Render(picture, Encoding::kPixels, range, [&](Bytes piece) {
      bytes.insert(bytes.end(), piece.begin(), piece.end());
      return absl::OkStatus();
    }));
    return cv::Mat(bytes, true).reshape(IsOverlay(picture) ? 3 : 1, size_.height);
  }

  static cv::Mat Smoothed(const cv::Mat& frame) {
    cv::Mat values;
    frame.convertTo(values, CV_32F);
    cv::GaussianBlur(values, values, {frame.cols > 1 ? 5 : 1, frame.rows > 1 ? 5 : 1}, 0.5, 0.5,
                     cv::BORDER_REFLECT);
    return values;
  }

  Advance AdvanceOf(OutlinePair pair, double min_px) {
    Advance found;
    Must(lane_->Advances({&pair, 1}, min_px, {&found, 1}));
    return found;
  }

  static Advance AdvanceByOpenCv(OutlinePair pair, double min_px) {
    const cv::Mat polygon(static_cast<int>(pair.before.size()), 1, CV_32FC2,
                          const_cast<Point*>(pair.before.data()));
    Advance advance;
    for (const Point point : pair.now) {
      const double outside = -cv::pointPolygonTest(polygon, {point.x, point.y}, true);
      if (outside > min_px) advance = {advance.sum_px + outside, advance.points + 1};
    }
    return advance;
  }

  static double Apart(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

  cv::RNG random_{7};
  Size size_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<Lane> lane_;
};
INSTANTIATE_ON_EACH_BACKEND(Kernels);

TEST_P(Kernels, ComposeAnyLayersInOrderAndCountInsideTheRoi) {
  EXPECT_TRUE(rc::check([&] {
    const Size size{*rc::gen::inRange(1, 42), *rc::gen::inRange(1, 1100)};
    // Five layers and the ROI, any of which may be absent.
    std::vector<cv::Mat> drawn(6);
    std::vector<std::shared_ptr<const BitMask>> bits(6);
    for (int i = 0; i < 6; ++i) {
      drawn[i] = cv::Mat(size.height, size.width, CV_8U, cv::Scalar(i == 5 ? 255 : 0));
      if (*rc::gen::element(true, true, false)) bits[i] = BitsOf(drawn[i] = RandomMask(size, 1, random_));
    }
    Open({{size}, bits[5]});
    ComposedMask mask{BitMask(size), BitMask(size)};
    Must(lane_->Compose({bits[0], bits[1], bits[2], bits[3], bits[4]}, mask));
    const cv::Mat composed = (((drawn[0] | drawn[1]) & ~drawn[2]) | drawn[3]) & ~drawn[4],
                  measured = composed & drawn[5];
    RC_ASSERT(mask.composed == *BitsOf(composed));
    RC_ASSERT(mask.measured == *BitsOf(measured));
    RC_ASSERT(mask.composed_px == cv::countNonZero(composed));
    RC_ASSERT(mask.measured_px == cv::countNonZero(measured));

    Must(lane_->Compose({}, mask));
    RC_ASSERT(mask.composed == BitMask(size));
    RC_ASSERT(mask.composed_px == 0);
  }));
}

TEST_P(Kernels, AverageCellsThatTheEdgeMayCutShort) {
  using enum PixelType;
  // Each type's values come near its limits, where a sum in too narrow a type would wrap.
  const std::tuple<PixelType, int, double> types[] = {
      {kUint8, CV_8U, 256},   {kInt8, CV_8S, -128},   {kUint16, CV_16U, 65536}, {kInt16, CV_16S, -32768},
      {kUint32, CV_32S, 2e9}, {kInt32, CV_32S, -2e9}, {kFloat32, CV_32F, 1e9},  {kFloat64, CV_64F, -1e-9}};
  for (const auto& [type, cv_type, limit] : types) {
    for (const auto& [size, side] : {std::pair<Size, int>{{1, 1}, 1},
                                     {{7, 129}, 1},
                                     {{33, 130}, 2},
                                     {{41, 380}, 9},
                                     {{260, 272}, 256}}) {
      SCOPED_TRACE(fmt::format("{} {} in cells of {}", NameOf(type), ToString(size), side));
      Open({{size, type}});
      const cv::Mat frame = Noise(cv_type, std::min(limit, 0.9 * limit), std::max(limit, 0.9 * limit));
      cv::Mat1f means((size.height + side - 1) / side, (size.width + side - 1) / side),
          expected(means.size());
      const cv::Mat1d exact = frame;
      for (int y = 0; y < means.rows; ++y) {
        for (int x = 0; x < means.cols; ++x)
          expected(y, x) =
              cv::mean(exact(cv::Rect(x * side, y * side, side, side) & cv::Rect({}, frame.size())))[0];
      }
      Must(lane_->Load(frame.data, {}));
      Must(lane_->CellMeans(side, {means[0], means.total()}));
      EXPECT_LT(Apart(means, expected), 1e-6 * std::abs(limit));
    }
  }
}

TEST_P(Kernels, SumAndSmoothEveryPixelType) {
  using enum PixelType;
  const std::pair<PixelType, int> types[] = {{kUint8, CV_8U},    {kInt8, CV_8S},    {kUint16, CV_16U},
                                             {kInt16, CV_16S},   {kUint32, CV_32S}, {kInt32, CV_32S},
                                             {kFloat32, CV_32F}, {kFloat64, CV_64F}};
  for (const auto& [type, cv_type] : types) {
    for (const Size size : kSizes) {
      SCOPED_TRACE(fmt::format("{} {}", NameOf(type), ToString(size)));
      const cv::Mat roi = RandomMask(size, 2, random_);
      Open({{size, type}, BitsOf(roi)});
      const cv::Mat frame = Noise(cv_type, type == kUint32 ? 0 : -100);
      EXPECT_LT(Apart(Processed(frame), Smoothed(frame)), 1e-4);
      cv::Mat inside(frame.size(), CV_64F);
      frame.convertTo(inside, CV_64F);
      inside.setTo(0, ~roi);
      EXPECT_NEAR(Must(lane_->SumInRoi()), cv::sum(inside)[0], 1e-7);
    }
  }
}

TEST_P(Kernels, SumTheBrightestWidestRowsExactly) {
  Open({{{3, kMaxFrameSide}, PixelType::kUint16}});
  const cv::Mat frame(3, kMaxFrameSide, CV_16U, cv::Scalar(65535));
  Must(lane_->Load(frame.data, {}));
  EXPECT_EQ(Must(lane_->SumInRoi()), 3.0 * kMaxFrameSide * 65535);
}

TEST_P(Kernels, ShiftBackAsWarpAffineDoes) {
  Open({.format = {{40, 70}, PixelType::kFloat32}, .smoothing = false, .stabilized = true});
  const cv::Mat frame = Noise(CV_32F);
  for (const Point offset :
       {Point{0, 0}, {1.44F, -0.556F}, {-7.03F, 12.5F}, {0.015F, 0.016F}, {90, -60}, {-90, 3}}) {
    cv::Mat expected;
    cv::warpAffine(frame, expected, cv::Matx23f(1, 0, -offset.x, 0, 1, -offset.y), frame.size(),
                   cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    EXPECT_LT(Apart(Processed(frame, offset), expected), 1e-4) << offset.x;
  }
}

TEST_P(Kernels, RemoveEachRowsMedianLessTheMedianOfRows) {
  for (const Size size : kSizes) {
    Open({.format = {size, PixelType::kInt16}, .bar_denoise = true, .smoothing = false});
    const cv::Mat frame = Noise(CV_16S, -20, 25);
    cv::Mat expected;
    frame.convertTo(expected, CV_32F);
    std::vector<float> medians(size.height);
    for (int y = 0; y < size.height; ++y) medians[y] = static_cast<float>(MedianOf(expected.row(y)));
    for (int y = 0; y < size.height; ++y) expected.row(y) -= medians[y] - MedianOf(medians);
    EXPECT_EQ(Apart(Processed(frame), expected), 0) << ToString(size);
  }
}

// A hundred frames are more than a GPU block's shared memory holds.
TEST_P(Kernels, SubtractThePerPixelMedianWhateverTheBands) {
  for (const int count : {1, 2, 7, 30, 100}) {
    Open({{{11, 210}}});
    std::vector<cv::Mat> frames(count), smoothed(count);
    for (int i = 0; i < count; ++i) smoothed[i] = Smoothed(frames[i] = Noise(CV_8U));
    for (const Rows rows : SplitIntoBands(11, 1, count % 2 == 0 ? 3 : 11)) {
      Must(workspace_->StartBand(count, rows));
      for (int i = 0; i < count; ++i) {
        Must(lane_->Load(frames[i].data, {}));
        Must(lane_->AddToBand(i));
      }
      Must(workspace_->FinishBand());
    }
    const cv::Mat frame = Noise(CV_8U);
    cv::Mat expected = Smoothed(frame);
    for (int place = 0; place < expected.total(); ++place) {
      std::vector<float> values(count);
      for (int i = 0; i < count; ++i) values[i] = smoothed[i].at<float>(place);
      expected.at<float>(place) -= static_cast<float>(MedianOf(values));
    }
    const cv::Mat found = Processed(frame);
    EXPECT_LT(Apart(found, expected), 1e-4) << count;

    const std::vector<uint32_t> places = {0, 209, 1000, 11 * 210 - 1};
    std::vector<float> sampled(places.size());
    Must(lane_->SampleProcessed(places, sampled));
    for (size_t i = 0; i < places.size(); ++i) EXPECT_EQ(sampled[i], found.at<float>(places[i]));
  }
}

TEST_P(Kernels, TakeTheBaselineOfShiftedAndEvenedFramesWhateverTheBands) {
  const std::vector<Point> offsets = {{0, 0}, {1.44F, -0.556F}, {-7.03F, 12.5F}, {3, -60}, {0.3F, 60}};
  const int count = static_cast<int>(offsets.size());
  for (const bool bar_denoise : {false, true}) {
    for (const int band_rows : {1, 10, 37}) {
      Open({.format = {{37, 70}, PixelType::kUint16}, .bar_denoise = bar_denoise, .stabilized = true});
      std::vector<cv::Mat> frames(count), processed(count);
      for (int i = 0; i < count; ++i) processed[i] = Processed(frames[i] = Noise(CV_16U), offsets[i]);
      for (const Rows rows : SplitIntoBands(37, 1, band_rows)) {
        Must(workspace_->StartBand(count, rows));
        for (int i = 0; i < count; ++i) {
          Must(lane_->Load(frames[i].data, offsets[i]));
          Must(lane_->AddToBand(i));
        }
        Must(workspace_->FinishBand());
      }
      std::vector<float> found(size_.pixels()), expected(size_.pixels()), values(count);
      Must(workspace_->CopyBaseline(found));
      for (int place = 0; place < expected.size(); ++place) {
        for (int i = 0; i < count; ++i) values[i] = processed[i].at<float>(place);
        expected[place] = static_cast<float>(MedianOf(values));
      }
      EXPECT_EQ(found, expected) << band_rows << " rows, bars " << bar_denoise;
    }
  }
}

TEST_P(Kernels, StretchByTruncationAndTintInsideTheMask) {
  Open({.format = {{1, 5}, PixelType::kFloat32}, .smoothing = false});
  const cv::Mat frame = (cv::Mat_<float>(1, 5) << -10, 0, 5, 9.99F, 30);
  const auto row = [](const cv::Mat& picture) { return std::vector<int>(picture.reshape(1, 1)); };
  const auto analysis = [&](std::optional<Range> range) {
    Must(lane_->Load(frame.data, {}));
    return row(Rendered(Picture::kAnalysis, range));
  };
  EXPECT_THAT(analysis(Range{4, 4}), testing::Each(0));
  EXPECT_THAT(analysis(std::nullopt), testing::ElementsAre(0, 63, 95, 127, 255));
  EXPECT_THAT(analysis(Range{0, 10}), testing::ElementsAre(0, 0, 127, 254, 255));

  ComposedMask mask{BitMask(size_), BitMask(size_)};
  Must(lane_->Compose({BitsOf((cv::Mat_<uint8_t>(1, 5) << 0, 1, 1, 0, 1))}, mask));
  EXPECT_THAT(row(Rendered(Picture::kAnalysisOverlay, Range{0, 10})),
              testing::ElementsAre(0, 0, 0, 0, 77, 77, 89, 165, 165, 254, 254, 254, 179, 255, 255));
  EXPECT_THAT(row(Rendered(Picture::kOverlay)),
              testing::ElementsAre(0, 0, 0, 44, 121, 121, 67, 143, 143, 127, 127, 127, 179, 255, 255));
}

TEST_P(Kernels, MeasureOutsidePointsAsPointPolygonTestDoes) {
  Open({{{1, 1}}});
  for (const int count : {3, 16, 17, 255, 257, 1500}) {
    // Deep folds, so that the nearest edge and the ray's crossings are far along the polygon.
    const auto star = [&](double radius) {
      std::vector<Point> points(count);
      const double phase = random_.uniform(0.0, 6.0);
      for (int i = 0; i < count; ++i) {
        const double angle = 2 * std::numbers::pi * i / count,
                     reach = radius * (1 + 0.6 * std::sin(7 * angle + phase));
        points[i] = {static_cast<float>(300 + reach * std::cos(angle)),
                     static_cast<float>(200 + reach * std::sin(angle))};
      }
      return points;
    };
    const std::vector<Point> before = star(80), now = star(95);
    const Advance expected = AdvanceByOpenCv({before, now}, 1.5), found = AdvanceOf({before, now}, 1.5);
    EXPECT_EQ(found.points, expected.points) << count;
    EXPECT_NEAR(found.sum_px, expected.sum_px, 1e-6 * expected.sum_px) << count;
  }
}

TEST_P(Kernels, MeasureOutsidePointsOfAnyPolygonAsPointPolygonTestDoes) {
  Open({{{1, 1}}});
  EXPECT_TRUE(rc::check([&](uint32_t seed) {
    // Random walks on whole pixels, which cross themselves, repeat points and lie level with each other.
    cv::RNG random(seed);
    const auto walk = [&] {
      std::vector<Point> points(*rc::gen::inRange(3, 700));
      Point at{100, 100};
      for (Point& point : points) point = at = {at.x + random.uniform(-4, 5), at.y + random.uniform(-4, 5)};
      return points;
    };
    const std::vector<Point> before = walk(), now = walk();
    // No distance between such points and edges comes near it.
    constexpr double kLeastPx = 0.0005;
    const Advance expected = AdvanceByOpenCv({before, now}, kLeastPx),
                  found = AdvanceOf({before, now}, kLeastPx);
    RC_ASSERT(found.points == expected.points);
    RC_ASSERT(std::abs(found.sum_px - expected.sum_px) <= 1e-5 * static_cast<double>(expected.points));
  }));
}

TEST_P(Kernels, LeaveOutAPointExactlyAtTheLeastDistance) {
  Open({{{1, 1}}});
  const std::vector<Point> square = {{0, 0}, {9, 0}, {9, 9}, {0, 9}},
                           points = {{12, 4}, {13, 9}, {4, 4}, {-5, 0}};
  const Advance found = AdvanceOf({square, points}, 3);
  EXPECT_EQ(found.points, 2);
  EXPECT_EQ(found.sum_px, 4 + 5);
}

TEST(Divisor, ItsReciprocalGivesTheBitsOfADivision) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 2000; ++turn) {
    // Any finite magnitude, and at times the significand that is hardest for a reciprocal.
    const auto divisor = std::bit_cast<float>(static_cast<uint32_t>(1 + random() % 0x7f7fffff) |
                                              (turn % 8 == 0 ? 0x7fffff : 0));
    const Divisor by(divisor);
    for (int level = 0; level <= 255; ++level) {
      const float near_level = divisor * (static_cast<float>(level) / 255);
      for (const float dividend :
           {near_level, std::nextafter(near_level, 0.0F), std::nextafter(near_level, divisor)}) {
        if (dividend < divisor / 4096) continue;
        ASSERT_EQ(by.ByReciprocal(dividend), dividend / divisor) << dividend << " / " << divisor;
      }
    }
  }
}

RC_GTEST_PROP(MedianNetwork, LeavesTheMiddleValuesWhereSortingWould, (std::vector<int8_t> values)) {
  RC_PRE(!values.empty());
  std::vector<int8_t> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  for (const Comparator step : MedianNetwork(static_cast<int>(values.size()))) {
    if (values[step.high] < values[step.low]) std::swap(values[step.low], values[step.high]);
  }
  for (const size_t middle : {(values.size() - 1) / 2, values.size() / 2})
    RC_ASSERT(values[middle] == sorted[middle]);
}

RC_GTEST_PROP(Bands, CoverTheFrameAndFitInTheirMemory, ()) {
  const int height = *rc::gen::inRange(1, kMaxFrameSide + 1), row_bytes = *rc::gen::inRange(1, 1000);
  const int bytes = *rc::gen::inRange(0, 2 * height * row_bytes);
  int next = 0;
  for (const Rows band : SplitIntoBands(height, row_bytes, bytes)) {
    RC_ASSERT(band.begin == std::exchange(next, band.end));
    RC_ASSERT(band.size() >= 1 && band.size() <= std::max(1, bytes / row_bytes));
  }
  RC_ASSERT(next == height);
}

}  // namespace
}  // namespace swellgrid
