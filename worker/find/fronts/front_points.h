#ifndef SWELLGRID_WORKER_FIND_FRONTS_FRONT_POINTS_H_
#define SWELLGRID_WORKER_FIND_FRONTS_FRONT_POINTS_H_

#include <opencv2/core.hpp>
#include <vector>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {

// Some of the places that a front passed, and when.
struct FrontPoints {
  struct Point {
    cv::Point cell;
    float tick = 0;
  };

  // 1 if the tissue brightens, -1 if it darkens.
  int sign = 1;
  // The σ of a Gaussian as steep as its edge, in ticks.
  float width = 1;
  std::vector<Point> points;

  // Adds up to `most` of the cells inside, from planes whose first cell is `corner`.
  void AddSome(const cv::Mat1b& inside, const cv::Mat1f& arrival, cv::Point corner, int most) {
    std::vector<cv::Point> cells;
    cv::findNonZero(inside, cells);
    for (const int i : SpreadOver({0, static_cast<int>(cells.size())}, most))
      points.push_back({cells[i] + corner, arrival(cells[i])});
  }

  // From the first arrival to the last, with a margin.
  cv::Range Ticks(int margin) const {
    const auto [first, last] = std::ranges::minmax(points, {}, &Point::tick);
    return {cvFloor(first.tick) - margin, cvCeil(last.tick) + margin + 1};
  }
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_FRONT_POINTS_H_
