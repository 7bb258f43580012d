// What a candidate does to one place over time, and the least-squares fit of that to a cell.

#ifndef SWELLGRID_WORKER_FIND_FRONTS_TIME_COURSE_H_
#define SWELLGRID_WORKER_FIND_FRONTS_TIME_COURSE_H_

#include <absl/base/call_once.h>

#include <opencv2/core.hpp>
#include <optional>
#include <vector>

#include "worker/find/film/tissue_light.h"
#include "worker/find/fronts/front_points.h"

namespace swellgrid::finding {

// An edge of a course, beside its own.
struct OtherEdge {
  // From the course's own.
  float ticks = 0;
  // Over that of its own. It is negative if the light goes the other way.
  float steepness = 0;
};

class TimeCourse {
 public:
  TimeCourse() = default;
  // The mean of some points, each from `reach` ticks before its arrival to as many after. Its edge is the
  // fastest change of their sign near the arrivals.
  TimeCourse(const TissueLight& light, const FrontPoints& front, int reach);

  // The same course, seen from a lesser but sharper edge of the other sign that comes before this one.
  std::optional<TimeCourse> FromEarlierEdge() const;

  // Between two times, of those that go the same way as its own (1) or the other way (-1).
  OtherEdge SteepestEdge(int way, float from, float to) const;

  // The change since the edge began, as a share of the light then, so many ticks after it was half risen.
  float At(float ticks) const;
  // At the edge's top. It is zero if there is no edge.
  float change() const { return change_; }
  // The σ of a Gaussian as steep as the edge.
  float width() const { return width_; }
  float steepness() const { return std::abs(change_) / width_; }
  // How much later than the arrivals that it was learned from the edge is half risen.
  float lag() const { return lag_; }

 private:
  // Takes the edge that is steepest among these places in `slopes_`.
  void TakeEdge(int sign, cv::Range places);

  // From each tick to the next, and their running sum.
  std::vector<float> slopes_;
  std::vector<float> levels_ = {0};
  // The place in `levels_` at which the edge is half risen.
  float middle_ = 0;
  float change_ = 0;
  float width_ = 1;
  float lag_ = 0;
};

// A cell's light as `baseline × (1 + gain × course(t − tick − delay))`.
struct CellFit {
  float gain = 0;
  // The product is linear in the light, so that its noise averages out over cells.
  float gain_times_delay = 0;
  float gain_variance = INFINITY;
  float delay_variance = INFINITY;
};

// Fits a course to cells. Blind ticks are left out, and the baseline may change at a jump. Where the picture
// has edges, it may also drift, as it does when swelling tissue pushes its surroundings.
class CourseFitter {
 public:
  // It fits `reach` ticks to each side of the arrival. `light` must outlive it. It may be shared between
  // threads.
  CourseFitter(const TissueLight& light, TimeCourse course, int reach);

  // For an arrival near `tick`, and a cell's noise. Nothing if that needs more ticks than the light has.
  std::optional<CellFit> Fit(cv::Point cell, int tick, float noise);

 private:
  // Each estimate is the sum of the light times its weights.
  struct Weights {
    cv::Range ticks;
    std::vector<float> gain, delay, baseline;
    // The part of the gain that a steady drift explains.
    std::vector<float> drift;
    float gain_variance = INFINITY;
    float delay_variance = INFINITY;
  };

  cv::Range TicksAround(int tick) const;
  Weights WeightsAt(int tick) const;

  const TissueLight& light_;
  const TimeCourse course_;
  const int reach_;
  // Each is made when it is first needed.
  std::vector<Weights> by_tick_;
  std::vector<absl::once_flag> made_;
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_FRONTS_TIME_COURSE_H_
