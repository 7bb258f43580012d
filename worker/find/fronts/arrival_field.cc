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
  constexpr uint8_t kKnown = 255, kInRing = 1;
  cv::Mat1b state = inside(box).clone(), around;
  cv::dilate(state, around, cv::Mat());
  std::vector<cv::Point> ring, next;
  cv::findNonZero(around != state, ring);
  cv::Mat1f times = arrival(box), across = slope_x(box), down = slope_y(box);
  for (const cv::Point cell : ring) state(cell) = kInRing;
  for (int distance = 1; distance <= reach; ++distance, ring.swap(next), next.clear()) {
    // Rings that take corners only every other time stay nearly round.
    const bool corners = distance % 2 == 0;
    // Each cell takes the mean of what its known neighbours predict.
    for (const cv::Point cell : ring) {
      float time = 0, along_x = 0, along_y = 0, count = 0;
      for (int y = std::max(cell.y - 1, 0); y < std::min(cell.y + 2, box.height); ++y) {
        uint8_t* states = state[y];
        const float *row_times = times[y], *row_across = across[y], *row_down = down[y];
        for (int x = std::max(cell.x - 1, 0); x < std::min(cell.x + 2, box.width); ++x) {
          if (states[x] == kKnown) {
            time += row_times[x] + row_across[x] * (cell.x - x) + row_down[x] * (cell.y - y);
            along_x += row_across[x];
            along_y += row_down[x];
            ++count;
          } else if (states[x] == 0 && distance < reach && (corners || x == cell.x || y == cell.y)) {
            states[x] = kInRing;
            next.emplace_back(x, y);
          }
        }
      }
      times(cell) = time / count;
      across(cell) = along_x / count;
      down(cell) = along_y / count;
    }
    for (const cv::Point cell : ring) state(cell) = kKnown;
  }
  return state;
}

}  // namespace swellgrid::finding
