// The second pass: a seed's time course is learned, fitted to the cells around it, and followed for as long
// as it fits. The result is a sheet of arrival times.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_SHEET_H_
#define SWELLGRID_WORKER_FIND_FRONTS_SHEET_H_

#include <opencv2/core.hpp>
#include <optional>

#include "worker/find/fronts/seeds.h"
#include "worker/find/fronts/time_course.h"

namespace swellgrid::finding {

// A front is looked for this far beyond where it is known, and so behind a vessel, a harp string or a
// pipette.
inline constexpr double kLookAheadMm = 0.36;

struct Sheet {
  int sign = 1;
  TimeCourse course;
  // The cells that the planes below cover: those that it reached, and a margin.
  cv::Rect box;
  // Where the course fits, and the narrow gaps between such cells.
  cv::Mat1b inside;
  // Positive inside, and zero where the change is half that of the tissue nearby.
  cv::Mat1f reached;
  // In ticks. Near the cells inside, it is when the front would have come.
  cv::Mat1f arrival;
  // In ticks for each cell.
  cv::Mat1f slope_x;
  cv::Mat1f slope_y;
  // The size of the change, over the course's.
  cv::Mat1f gain;

  int area = 0;
  float first_tick = 0;
  float last_tick = 0;
  // The median of the slopes' sizes.
  float slope = 0;
  // See ArrivalField::EvenShare.
  float even_share = 0;

  // At a cell of the film, if it is inside.
  std::optional<float> ArrivalAt(cv::Point cell) const;
  FrontPoints Sample(int most) const;
  // From its first arrival to its last, and `margin` more to each side.
  cv::Range Ticks(int margin) const { return {cvFloor(first_tick) - margin, cvCeil(last_tick) + margin + 1}; }
  // Sets the area, and the first and last tick.
  void MeasureExtent();
  // A faint front may lead the change that was followed, as a pale one leads a flush of blood. If the course
  // shows one, this is the sheet with its arrivals.
  Sheet AtEarlierEdge() const;
  float MmPerMin(const SteadyFilm& film) const { return 60 * film.cell_mm() / (slope * film.tick_sec()); }
};

struct GrowthLimits {
  cv::Mat1b region;
  // What is faster or slower is not followed far.
  SpeedRange speeds;
};

// Nothing if the seed's course fits nowhere.
absl::StatusOr<std::optional<Sheet>> GrowSheet(SteadyFilm& film, const Seed& seed,
                                               const GrowthLimits& limits);

// The two side by side, with the narrow gap between them filled. It has the course of `main`.
Sheet United(const SteadyFilm& film, const Sheet& main, const Sheet& other, const cv::Mat1b& region);

// One sheet, fitted anew, for two that meet.
absl::StatusOr<std::optional<Sheet>> JoinSheets(SteadyFilm& film, const Sheet& a, const Sheet& b,
                                                const GrowthLimits& limits);

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_SHEET_H_
