// A front's arrival times where they are known, and their continuation beyond.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_ARRIVAL_FIELD_H_
#define SWELLGRID_WORKER_FIND_FRONTS_ARRIVAL_FIELD_H_

#include <opencv2/core.hpp>

namespace swellgrid::finding {

struct ArrivalField {
  explicit ArrivalField(cv::Size cells)
      : inside(cells, 0), arrival(cells, 0.0F), slope_x(cells, 0.0F), slope_y(cells, 0.0F) {}

  // The box around the cells inside, with a margin, as far as there are cells.
  cv::Rect BoxWith(int margin) const;
  cv::Mat1f Slopes(cv::Rect box) const;

  // The share of the cells inside at which the front's speed is near its median.
  float EvenShare() const;

  // Smooths times that were measured in the box, where their weights are not zero. These cells are then
  // inside.
  void Fit(cv::Rect box, const cv::Mat1f& measured, const cv::Mat1f& weights, double sigma);
  // Lets the front go straight on to the cells within `reach` of those inside. Returns which cells of the box
  // now have an arrival.
  cv::Mat1b Continue(cv::Rect box, int reach);

  cv::Mat1b inside;
  // In ticks, and in ticks for each cell.
  cv::Mat1f arrival;
  cv::Mat1f slope_x;
  cv::Mat1f slope_y;
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_ARRIVAL_FIELD_H_
