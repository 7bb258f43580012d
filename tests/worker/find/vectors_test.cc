// The vector loops against OpenCV or a plain loop, with each kind of vector that this processor has.

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "core/base/numbers/quantile.h"
#include "core/base/numbers/vector_quantile.h"
#include "worker/find/film/planes.h"
#include "worker/find/vectors/rows.h"

namespace swellgrid::finding {
namespace {

class Vectors : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  // Whole numbers, so that there are ties.
  std::vector<float> Random(int count, int most) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random_.uniform(-most, most + 1));
    return values;
  }

  cv::RNG random_;
};

std::vector<int64_t> TargetsOfTheSearch() {
  std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  std::erase(targets, HWY_SSSE3);
  return targets;
}

INSTANTIATE_TEST_SUITE_P(, Vectors, testing::ValuesIn(TargetsOfTheSearch()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

TEST_P(Vectors, FilterAsOpenCvDoes) {
  const std::vector<std::vector<float>> kernels = {{1, 2, 1},
                                                   {-1, 0, 1},
                                                   {1, 3, -2, 5},
                                                   {1, 4, 6, 4, 1},
                                                   {1, 2, 3, 4, 5},
                                                   {-3, -2, -1, 0, 1, 2, 3},
                                                   {1, 2, 3, 4, 3, 2, 1}};
  const cv::Mat1f whole = cv::Mat1f(Random(20 * 80, 100), true).reshape(1, 20);
  for (const cv::Size size : {cv::Size(1, 9), {3, 1}, {7, 2}, {16, 5}, {33, 12}, {70, 19}}) {
    const cv::Mat1f plane = whole({{2, 1}, size});
    for (const std::vector<float>& across : kernels) {
      for (const std::vector<float>& down : kernels) {
        for (const auto& [beyond, border] : {std::pair(BeyondEdge::kZero, cv::BORDER_CONSTANT),
                                             {BeyondEdge::kNearest, cv::BORDER_REPLICATE}}) {
          const cv::Point anchor(across.size() / 2, down.size() / 2);
          cv::Mat1f expected;
          cv::sepFilter2D(plane.clone(), expected, CV_32F, across, down, anchor, 0, border);
          ASSERT_EQ(cv::norm(Filtered(plane, {across, -anchor.x}, {down, -anchor.y}, beyond), expected), 0)
              << size;
        }
      }
    }
  }
}

TEST_P(Vectors, FilterCellsThatLieFarToOneSide) {
  const cv::Mat1f plane = (cv::Mat1f(2, 4) << 1, 2, 3, 4, 5, 6, 7, 8);
  const auto moved = [&](int x, int y, BeyondEdge beyond) {
    const cv::Mat1f out = Filtered(plane, {std::array{1.0F}, x}, {std::array{1.0F}, y}, beyond);
    return std::vector<float>(out.begin(), out.end());
  };
  EXPECT_THAT(moved(2, 0, BeyondEdge::kNearest), testing::ElementsAre(3, 4, 4, 4, 7, 8, 8, 8));
  EXPECT_THAT(moved(-9, 7, BeyondEdge::kNearest), testing::Each(5));
  EXPECT_THAT(moved(9, -7, BeyondEdge::kNearest), testing::Each(4));
  EXPECT_THAT(moved(-1, 1, BeyondEdge::kZero), testing::ElementsAre(0, 5, 6, 7, 0, 0, 0, 0));
}

TEST_P(Vectors, SelectWhatQuantileDoes) {
  for (int count = 0; count < 300; count += 1 + count / 20) {
    for (const int most : {0, 2, 1000}) {
      for (const double share : {0.0, 0.15, 0.5, 0.97, 1.0}) {
        std::vector<float> values = Random(count, most);
        const double selected = VectorQuantile(values, share);
        ASSERT_EQ(selected, Quantile<float>(values, share)) << count << " " << share;
      }
    }
  }
}

TEST_P(Vectors, FindExtremesOfBothSignsAndTheFirstOfATie) {
  constexpr int kCount = 1003;
  const std::vector<float> before = Random(kCount, 4), now = Random(kCount, 4), after = Random(kCount, 4);
  const std::vector<float> limits(kCount, 2);
  std::vector<int> expected, places(kCount);
  for (int i = 0; i < kCount; ++i) {
    if ((now[i] > 2 && now[i] > before[i] && now[i] >= after[i]) ||
        (now[i] < -2 && now[i] < before[i] && now[i] <= after[i])) {
      expected.push_back(i);
    }
  }
  places.resize(FindExtremes(now, before.data(), after.data(), limits.data(), places.data()));
  EXPECT_EQ(places, expected);
}

TEST_P(Vectors, SumAndMeasureEveryValue) {
  for (const int count : {1, 15, 16, 37}) {
    std::vector<float> values = Random(count, 100);
    EXPECT_EQ(SumOf(values), std::accumulate(values.begin(), values.end(), 0.0));
    const Range range = ClampAndMeasure(values, 200);
    EXPECT_EQ(range.low, std::ranges::min(values));
    EXPECT_EQ(range.high, std::ranges::max(values));
    const std::vector<uint16_t> codes(count, 5), older(count, 4);
    const CodeChange change = ChangeOf(codes, older.data(), 2);
    EXPECT_EQ(change.light, 5 * count);
    EXPECT_EQ(change.changed, 3 * count);
  }
}

TEST_P(Vectors, ClampInfinitiesAndNan) {
  std::vector<float> values(35, INFINITY);
  values[0] = values[34] = NAN;
  const auto [low, high] = ClampAndMeasure(values, 9);
  EXPECT_THAT((std::vector{low, high, values[0], values[1], values[33], values[34]}),
              testing::ElementsAre(-9, 9, -9, 9, 9, -9));
}

}  // namespace
}  // namespace swellgrid::finding
