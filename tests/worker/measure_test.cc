#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <complex>
#include <map>
#include <numbers>
#include <set>

#include "core/base/numbers/quantile.h"
#include "tests/support/random_masks.h"
#include "tests/support/status_matchers.h"
#include "worker/export/shifts.h"
#include "worker/measure/lineage.h"
#include "worker/measure/speed.h"

namespace swellgrid {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsNan;

cv::Mat AnyMask(Size size) {
  cv::RNG random(*rc::gen::resize(100, rc::gen::arbitrary<uint32_t>()));
  return RandomMask(size, *rc::gen::element(0.3, 0.6, 1.5, 4.0), random);
}

Size AnySize() { return {*rc::gen::inRange(1, 60), *rc::gen::resize(100, rc::gen::inRange(1, 140))}; }

FrameShapes ShapesOf(const cv::Mat& composed, const cv::Mat& measured) {
  return FindShapes(
      {*BitsOf(composed), *BitsOf(measured), cv::countNonZero(composed), cv::countNonZero(measured)}, true);
}

// The definition, word for word.
std::vector<Point> SlowOutline(const cv::Mat& mask) {
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  const auto largest = std::max_element(contours.begin(), contours.end(), [](const auto& a, const auto& b) {
    return cv::contourArea(a) < cv::contourArea(b);
  });
  if (largest == contours.end() || largest->size() < 3) return {};
  const int count = static_cast<int>(largest->size());
  std::vector<std::complex<double>> points, smoothed(count);
  for (const cv::Point point : *largest) points.emplace_back(point.x, point.y);
  for (int k = -25; count > 50 && k < 25; ++k) {
    const auto turn = [&](int j) { return std::polar(1.0, 2 * std::numbers::pi * j * k / count); };
    std::complex<double> coefficient;
    for (int j = 0; j < count; ++j) coefficient += points[j] * turn(-j) / static_cast<double>(count);
    for (int j = 0; j < count; ++j) smoothed[j] += coefficient * turn(j);
  }
  std::vector<Point> outline;
  for (const auto point : count > 50 ? smoothed : points)
    outline.push_back({static_cast<float>(point.real()), static_cast<float>(point.imag())});
  return outline;
}

void AssertOutlineOf(const cv::Mat& mask, const OutlineRef& outline) {
  const std::vector<Point> expected = SlowOutline(mask),
                           found = outline ? outline->Points() : std::vector<Point>();
  RC_ASSERT(found.size() == expected.size());
  for (size_t i = 0; i < found.size(); ++i)
    RC_ASSERT(std::hypot(found[i].x - expected[i].x, found[i].y - expected[i].y) < 3e-5);
}

RC_GTEST_PROP(Components, AreOpenCvsInItsOrder, ()) {
  const cv::Mat mask = AnyMask(AnySize());
  cv::Mat labels, stats, centroids;
  const int count = cv::connectedComponentsWithStats(mask, labels, stats, centroids, 8) - 1;
  const Components found = FindComponents(*BitsOf(mask));
  RC_ASSERT(found.items.size() == count);
  for (size_t i = 0; i < found.runs.size(); ++i)
    RC_ASSERT(found.of_run[i] + 1 == labels.at<int>(found.runs[i].y, found.runs[i].begin));
  for (int i = 0; i < count; ++i) {
    const int* stat = stats.ptr<int>(i + 1);
    RC_ASSERT(found.items[i].bounds == Box(stat[0], stat[1], stat[2], stat[3]));
    RC_ASSERT(found.items[i].area_px == stat[4]);
    RC_ASSERT(found.items[i].centroid_x == centroids.at<double>(i + 1, 0));
    RC_ASSERT(found.items[i].centroid_y == centroids.at<double>(i + 1, 1));
  }
}

RC_GTEST_PROP(Components, OverlapByTheirSharedPixels, ()) {
  const Size size = AnySize();
  const cv::Mat before = AnyMask(size), now = AnyMask(size);
  cv::Mat before_labels, now_labels;
  cv::connectedComponents(before, before_labels, 8);
  cv::connectedComponents(now, now_labels, 8);
  std::map<std::pair<int, int>, int64_t> expected, found;
  for (int place = 0; place < before.total(); ++place) {
    if ((before.data[place] & now.data[place]) != 0)
      ++expected[{before_labels.at<int>(place) - 1, now_labels.at<int>(place) - 1}];
  }
  for (const Overlap& overlap : FindOverlaps(FindComponents(*BitsOf(before)), FindComponents(*BitsOf(now)))) {
    found[{overlap.before, overlap.now}] = overlap.px;
  }
  RC_ASSERT(found == expected);
}

RC_GTEST_PROP(Outlines, AreTheLargestContourWithFiftyCoefficients, ()) {
  const Size size = AnySize();
  const cv::Mat composed = AnyMask(size),
                measured = *rc::gen::arbitrary<bool>() ? composed : composed & ~AnyMask(size);
  const FrameShapes found = ShapesOf(composed, measured);
  AssertOutlineOf(measured, found.fronts.empty() ? nullptr : found.fronts[0].outline);
  AssertOutlineOf(composed, found.ComposedOutline());
  cv::Mat labels;
  cv::connectedComponents(composed, labels, 8);
  for (int i = 0; i < std::min<size_t>(found.shapes.size(), 4); ++i) {
    const cv::Mat inside = measured & (labels == i + 1);
    RC_ASSERT(found.shapes[i].area_in_roi_px == cv::countNonZero(inside));
    const Shape& shape = found.shapes[i];
    const std::optional<Outline> of_speck = shape.short_contour.ToOutline();
    AssertOutlineOf(inside, of_speck ? std::make_shared<Outline>(*of_speck) : shape.outline);
  }
}

TEST(Quantile, InterpolatesBetweenSortedValues) {
  std::vector<double> values = {40, 10, 30, 20};
  EXPECT_EQ(Quantile<double>(values, 0.5), 25);
  EXPECT_EQ(Quantile<double>(values, 1), 40);
  EXPECT_DOUBLE_EQ(Quantile<double>(values, 0.01), 10.3);
}

// At 100 px/mm and 1 fps, a pixel a frame is 10 µm/s.
class SpeedTest : public testing::Test {
 protected:
  // Only the tip of this triangle moves, so a step's shift is exactly the tip's. A negative reach is a frame
  // with no mask.
  Speeds Measure(const std::vector<float>& reaches) {
    std::vector<Fronts> fronts(reaches.size());
    for (size_t i = 0; i < reaches.size(); ++i) {
      const std::vector<Point> corners = {{0, -5}, {0, 5}, {reaches[i], 0}};
      if (reaches[i] >= 0) fronts[i].emplace_back(Outline::Of(corners), corners);
    }
    const std::vector<MaskFault> faults(reaches.size());
    Event event{.frames = {FrameIndex(100), FrameIndex(99) + static_cast<int>(reaches.size())},
                .calibration = {1.0, 100.0}};
    const auto workspace = Must(CpuBackend().NewWorkspace({{{1, 1}}}));
    JobControl control;
    LanePool lanes(*workspace, control, 2);
    StageClock clock;
    Speeds speeds = Must(MeasureSpeeds(event, settings_, fronts, faults, nullptr, ShiftsOn(lanes, clock)));
    ApplyPolicies(settings_, event.frames.first, speeds);
    return speeds;
  }

  static FrameRange Frames(int first, int last) { return {FrameIndex(first), FrameIndex(last)}; }

  const std::vector<float> kGapThenStall = {10, 14, -1, 20, 30, 30, 30, 34, 38, 42, 46, 50, 54, 58};
  v1::Settings settings_;
};

TEST_F(SpeedTest, StallsAreZeroAndGapsStayEmptyByDefault) {
  const Speeds speeds = Measure(kGapThenStall);
  EXPECT_THAT(speeds.um_per_sec,
              ElementsAre(IsNan(), 40, IsNan(), IsNan(), 100, 0, 0, 40, 40, 40, 40, 40, 40, 40));
  EXPECT_THAT(speeds.gaps, ElementsAre(Frames(102, 103)));
  EXPECT_THAT(speeds.stalls, ElementsAre(Frames(105, 106)));
}

TEST_F(SpeedTest, InterpolationIsLinear) {
  settings_.set_stalls(v1::STALL_POLICY_INTERPOLATE);
  settings_.set_gaps(v1::GAP_POLICY_INTERPOLATE);
  Series speeds = Measure(kGapThenStall).um_per_sec;
  speeds.resize(8);
  const auto near = [](double value) { return DoubleNear(value, 1e-9); };
  EXPECT_THAT(speeds, ElementsAre(IsNan(), 40, near(60), near(80), 100, near(80), near(60), 40));
}

TEST_F(SpeedTest, AfterAStopAtAStallGapsAreNotExamined) {
  settings_.set_stalls(v1::STALL_POLICY_STOP);
  settings_.set_gaps(v1::GAP_POLICY_STOP);
  const Speeds speeds = Measure(kGapThenStall);
  EXPECT_THAT(speeds.gaps, IsEmpty());
  EXPECT_EQ(speeds.um_per_sec[4], 100);
  EXPECT_THAT(Series(speeds.um_per_sec.begin() + 5, speeds.um_per_sec.end()), testing::Each(IsNan()));
}

TEST_F(SpeedTest, ASlowFrontTakesAStrideButNotInTheDesktopLayout) {
  std::vector<float> reaches(20);
  for (int i = 0; i < reaches.size(); ++i) reaches[i] = 10 + 0.75F * i;
  const Speeds speeds = Measure(reaches);
  EXPECT_EQ(speeds.stride_frames, 4);  // 3 px is the first to reach 0.025 mm.
  EXPECT_THAT(speeds.um_per_sec[3], IsNan());
  EXPECT_EQ(speeds.um_per_sec[4], 7.5);

  settings_.set_layout(v1::LAYOUT_DESKTOP);
  const Speeds desktop = Measure(reaches);
  EXPECT_EQ(desktop.stride_frames, 1);
  EXPECT_EQ(desktop.needed_stride_frames, 4);
  EXPECT_THAT(desktop.um_per_sec, testing::Each(IsNan()));
}

TEST_F(SpeedTest, JitterThatDoesNotGrowWithTheStrideIsPassedOver) {
  std::vector<float> reaches(40);
  for (int i = 0; i < reaches.size(); ++i) reaches[i] = 10 + 0.5F * i + 6.0F * (i % 2);
  EXPECT_EQ(Measure(reaches).stride_frames, 8);
}

TEST_F(SpeedTest, TheStrideOfALongEventGoesByMostOfItsFramesWhereverTheyLie) {
  // 1 px a frame needs a stride of 4, and 3 px needs none.
  const auto stride = [&](int slow_from, int slow_to) {
    std::vector<float> reaches = {10};
    for (int i = 1; i < 402; ++i) reaches.push_back(reaches.back() + (i >= slow_from && i < slow_to ? 1 : 3));
    return Measure(reaches).stride_frames;
  };
  EXPECT_EQ(stride(1, 201), 1);
  EXPECT_EQ(stride(202, 402), 1);
  EXPECT_EQ(stride(1, 230), 4);
  EXPECT_EQ(stride(170, 402), 4);
}

// At 100 px/mm: centroids within 10 px, contours within 5, and noise under 3 px.
Lineage LineageOf(const std::vector<std::vector<cv::Rect>>& frames) {
  Tracker tracker(100);
  FrameIndex frame;
  for (const auto& rectangles : frames) {
    cv::Mat mask = cv::Mat::zeros(60, 200, CV_8U);
    for (const cv::Rect rectangle : rectangles) mask(rectangle) = 255;
    tracker.Add(frame, ShapesOf(mask, mask));
    ++frame;
  }
  return std::move(tracker).Finish().lineage;
}

TEST(Lineage, AMergeStartsATrackWithBothAsParents) {
  const Lineage lineage = LineageOf({{{0, 0, 5, 5}, {40, 0, 5, 5}}, {{0, 0, 45, 5}}, {{0, 0, 50, 5}}});
  ASSERT_EQ(lineage.tracks.size(), 3);
  const Track &parent = lineage.tracks[1], &child = lineage.tracks[2];
  EXPECT_EQ(parent.ending, Track::Ending::kMerged);
  EXPECT_EQ(parent.merge_frame, FrameIndex(1));
  EXPECT_EQ(parent.merged_into_id, 3);
  EXPECT_EQ(parent.root_id, 1);
  EXPECT_THAT(child.parent_ids, ElementsAre(1, 2));
  EXPECT_EQ(child.ending, Track::Ending::kActive);
  EXPECT_EQ(child.points.size(), 2);
}

TEST(Lineage, AtASplitTheLargerOverlapContinues) {
  const Lineage lineage = LineageOf({{{0, 0, 80, 5}}, {{0, 0, 10, 5}, {40, 0, 40, 5}}});
  ASSERT_EQ(lineage.tracks.size(), 2);
  EXPECT_EQ(lineage.tracks[0].points[1].area_px, 200);
  EXPECT_THAT(lineage.tracks[1].parent_ids, IsEmpty());
}

TEST(Lineage, ATrackJumpsOnlyToANearCentroidOrContour) {
  const auto tracks = [](cv::Rect before, cv::Rect now) {
    return LineageOf({{before}, {now}}).tracks.size();
  };
  EXPECT_EQ(tracks({0, 0, 2, 2}, {10, 0, 2, 2}), 1);
  EXPECT_EQ(tracks({0, 0, 2, 2}, {11, 0, 2, 2}), 2);
  EXPECT_EQ(tracks({0, 0, 50, 2}, {54, 0, 50, 2}), 1);
  EXPECT_EQ(tracks({0, 0, 50, 2}, {55, 0, 50, 2}), 2);
}

TEST(Lineage, AmongManySpecksTheNearestPairsGoFirst) {
  // Single pixels, on even columns in one frame and odd ones in the next, so that none overlap.
  cv::RNG random(4);
  std::array<std::vector<cv::Point>, 2> specks;
  Tracker tracker(200);
  for (int frame = 0; frame < 2; ++frame) {
    cv::Mat mask = cv::Mat::zeros(400, 400, CV_8U);
    for (int i = 0; i < 1500; ++i)
      mask.at<uint8_t>(2 * random.uniform(0, 200), 2 * random.uniform(0, 200) + frame) = 255;
    cv::findNonZero(mask, specks[frame]);
    tracker.Add(FrameIndex(frame), ShapesOf(mask, mask));
  }
  std::vector<std::tuple<double, int, int>> pairs;
  for (int before = 0; before < specks[0].size(); ++before) {
    for (int now = 0; now < specks[1].size(); ++now) {
      const cv::Point step = specks[1][now] - specks[0][before];
      if (step.dot(step) <= 20 * 20) pairs.emplace_back(std::hypot(step.x, step.y), before, now);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  std::map<int, cv::Point> expected, found;
  std::set<int> taken;
  for (const auto& [px, before, now] : pairs) {
    if (!expected.contains(before + 1) && taken.insert(now).second) expected[before + 1] = specks[1][now];
  }
  const Lineage lineage = std::move(tracker).Finish().lineage;
  for (const Track& track : lineage.tracks)
    found[track.id] = {track.points[1].bounds.x, track.points[1].bounds.y};
  EXPECT_GT(expected.size(), 1000);
  EXPECT_EQ(found, expected);
}

TEST(Lineage, ASpeckOfOneFrameIsDroppedWithAllMentionOfIt) {
  const Lineage lineage = LineageOf({{{0, 0, 2, 1}, {40, 0, 3, 1}}, {{0, 0, 45, 5}}});
  EXPECT_EQ(lineage.raw_track_count, 3);
  ASSERT_EQ(lineage.tracks.size(), 2);
  EXPECT_THAT(lineage.tracks[1].parent_ids, ElementsAre(2));
  EXPECT_EQ(lineage.tracks[1].root_id, 2);
}

}  // namespace
}  // namespace swellgrid
