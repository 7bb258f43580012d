#include "worker/find/fronts/arrival_field.h"

#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {

cv::Rect ArrivalField::BoxWith(int margin) const {
  const cv::Rect tight = cv::boundingRect(inside);
  return (tight - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) & cv::Rect({}, inside.size());
}

cv::Mat1f ArrivalField::Slopes(cv::Rect box) const {
  cv::Mat1f sizes;
  cv::magnitude(slope_x(box), slope_y(box), sizes);
  return sizes;
}

float ArrivalField::EvenShare() const {
  const cv::Mat1f slopes = Slopes({{}, inside.size()});
  const float usual = QuantileOf(slopes, inside, 0.5);
  return static_cast<float>(cv::countNonZero((slopes > 0.4 * usual) & (slopes < 2.5 * usual) & inside)) /
         static_cast<float>(std::max(cv::countNonZero(inside), 1));
}

void ArrivalField::Fit(cv::Rect box, const cv::Mat1f& measured, const cv::Mat1f& weights, double sigma) {
  const cv::Mat1b fitted = weights > 0;
  // Counted from their mean, the times keep their precision.
  const auto mean = static_cast<float>(cv::mean(measured, fitted)[0]);
  const LocalPlanes planes = FitLocalPlanes(measured - mean, weights, sigma);
  inside = 0;
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      if (fitted(y, x) == 0 || !std::isfinite(planes.value(y, x))) continue;
      const cv::Point cell = box.tl() + cv::Point(x, y);
      inside(cell) = 255;
      arrival(cell) = planes.value(y, x) + mean;
      slope_x(cell) = planes.slope_x(y, x);
      slope_y(cell) = planes.slope_y(y, x);
    }
  }
}

cv::Mat1b ArrivalField::Continue(cv::Rect box, int reach) {
  cv::Mat1b known = inside(box).clone();
  const cv::Mat1f distance = DistanceFrom(known);
  std::vector<std::vector<cv::Point>> rings(reach + 1);
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      if (known(y, x) == 0 && distance(y, x) < reach + 0.5F)
        rings[Rounded(distance(y, x))].emplace_back(x, y);
    }
  }
  cv::Mat1f times = arrival(box), across = slope_x(box), down = slope_y(box);
  for (std::vector<cv::Point>& ring : rings) {
    // Each cell takes the mean of what its known neighbours predict.
    std::erase_if(ring, [&](cv::Point cell) {
      cv::Vec4f sums;
      for (int y = std::max(cell.y - 1, 0); y < std::min(cell.y + 2, box.height); ++y) {
        for (int x = std::max(cell.x - 1, 0); x < std::min(cell.x + 2, box.width); ++x) {
          if (known(y, x) == 0) continue;
          const float time = times(y, x) + across(y, x) * (cell.x - x) + down(y, x) * (cell.y - y);
          sums += cv::Vec4f(time, across(y, x), down(y, x), 1);
        }
      }
      if (sums[3] == 0) return true;
      times(cell) = sums[0] / sums[3];
      across(cell) = sums[1] / sums[3];
      down(cell) = sums[2] / sums[3];
      return false;
    });
    for (const cv::Point cell : ring) known(cell) = 255;
  }
  return known;
}

}  // namespace swellgrid::finding
