#include "kernels/phase_correlation.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace swellgrid {
namespace {

std::span<const float> PixelsOf(const cv::Mat& frame) { return {frame.ptr<float>(), frame.total()}; }

TEST(Fourier, PadsToTheLengthsThatOpenCvDoes) {
  for (int least = 1; least <= 16384; least += least < 300 ? 1 : 487)
    ASSERT_EQ(cpu::Fourier(least).length(), cv::getOptimalDFTSize(least)) << least;
}

TEST(Fourier, GivesTheDefiningSumInEveryLane) {
  cv::RNG random(1);
  for (const int length : {1, 2, 3, 4, 5, 8, 45, 64, 120, 375}) {
    std::vector<cpu::ComplexLanes> given(length), spare(length);
    random.fill(cv::Mat(length, 16, CV_32F, given.data()), cv::RNG::UNIFORM, -1, 1);
    std::vector<cpu::ComplexLanes> values = given;
    const cpu::ComplexLanes* found = cpu::Fourier(length).Transform(values.data(), spare.data());
    for (int k = 0; k < length; ++k) {
      const int lane = k % cpu::ComplexLanes::kCount;
      std::complex<double> sum;
      for (int i = 0; i < length; ++i) {
        sum += std::complex<double>(given[i].re[lane], given[i].im[lane]) *
               std::polar(1.0, -2 * std::numbers::pi * i * k / length);
      }
      ASSERT_NEAR(found[k].re[lane], sum.real(), 2e-5) << length << " " << k;
      ASSERT_NEAR(found[k].im[lane], sum.imag(), 2e-5) << length << " " << k;
    }
  }
}

TEST(PhaseCorrelator, AgreesWithOpenCvOnOddAndEvenSizes) {
  cv::RNG random(2);
  Buffer scratch;
  for (const Size size : {Size{276, 402}, {365, 370}, {128, 256}, {101, 90}}) {
    cv::Mat scene(size.height + 80, size.width + 80, CV_32F), noise(size.height, size.width, CV_32F);
    random.fill(scene, cv::RNG::UNIFORM, 0, 255);
    const cv::Mat first = scene({40, 40, size.width, size.height}).clone();
    const PhaseCorrelator correlator(size, PixelsOf(first));
    for (const cv::Point2f drift : {cv::Point2f(0, 0), {0.3F, -1.6F}, {-17.5F, 2.25F}, {33, -38}}) {
      cv::Mat frame;
      cv::getRectSubPix(scene, first.size(), cv::Point2f(scene.cols - 1, scene.rows - 1) / 2 + drift, frame);
      random.fill(noise, cv::RNG::NORMAL, 0, 10);
      frame += noise;
      double response = 0;
      const cv::Point2d expected = cv::phaseCorrelate(first.clone(), frame.clone(), cv::noArray(), &response);
      const Correlation found = correlator.Of(PixelsOf(frame), scratch);
      EXPECT_NEAR(found.offset.x, expected.x, 2e-5) << ToString(size) << drift;
      EXPECT_NEAR(found.offset.y, expected.y, 2e-5) << ToString(size) << drift;
      EXPECT_NEAR(found.response, response, 2e-5) << ToString(size) << drift;
    }
  }
}

TEST(PhaseCorrelator, FindsEveryTurnOfATinyFrameExactly) {
  cv::RNG random(3);
  Buffer scratch;
  for (const Size size : {Size{1, 20}, {20, 1}, {2, 2}, {5, 6}, {18, 15}}) {
    cv::Mat first(size.height, size.width, CV_32F);
    random.fill(first, cv::RNG::UNIFORM, 0, 255);
    const cv::Mat tiled = cv::repeat(first, 3, 3);
    const PhaseCorrelator correlator(size, PixelsOf(first));
    for (int dy = -(size.height - 1) / 2; dy <= size.height / 2; ++dy) {
      for (int dx = -(size.width - 1) / 2; dx <= size.width / 2; ++dx) {
        const cv::Mat turned = tiled({size.width - dx, size.height - dy, size.width, size.height}).clone();
        const Correlation found = correlator.Of(PixelsOf(turned), scratch);
        ASSERT_NEAR(found.offset.x, dx + size.width % 2 * 0.5, 1e-4) << ToString(size);
        ASSERT_NEAR(found.offset.y, dy + size.height % 2 * 0.5, 1e-4) << ToString(size);
        ASSERT_NEAR(found.response, 1, 1e-4) << ToString(size);
      }
    }
  }
}

}  // namespace
}  // namespace swellgrid
