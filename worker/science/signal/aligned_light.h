// The light of many places, each on a clock that starts when the wave reaches it.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_ALIGNED_LIGHT_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_ALIGNED_LIGHT_H_

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/results/measurements.h"

namespace swellgrid {

struct PlaceLights {
  // Ascending. Arrivals are on the same clock.
  Series time_sec;
  // By place, and for the light then by time.
  Series arrival_sec;
  std::vector<std::vector<float>> light;
  // The variance of the arrivals' errors.
  double doubt_sec2 = 0;
  // Light is clipped at this value.
  double ceiling = HUGE_VAL;
};

// The mean of the places, at consecutive lags around the arrival.
struct MeanCourse {
  // The place of its first lag among AlignedLight's.
  int first = 0;
  Series lag_sec;
  Series values;
  std::vector<int64_t> places;

  int size() const { return static_cast<int>(values.size()); }
  // The first at or after a lag, or else the last.
  int IndexAt(double sec) const;
  // Between two lags, both included.
  double MeanOver(int from, int to) const;
};

class AlignedLight {
 public:
  // `lights` has at least two times.
  explicit AlignedLight(const PlaceLights& lights);

  int places() const { return static_cast<int>(rows_.size()); }
  // The usual time between frames while the wave spreads.
  double interval_sec() const { return interval_sec_; }
  // A place's light at the lags of `course`; NaN where the film does not show it.
  std::span<float> Row(int place, const MeanCourse& course) {
    return std::span(rows_[place]).subspan(course.first, course.size());
  }

  // The mean of each place's light over its `levels` entry, less a constant. A place whose level is kEmpty is
  // left out. It goes as far as the film shows a quarter of the places, and is the sum of their mean changes,
  // so that it does not jump where some run out.
  MeanCourse Mean(const Series& levels) const;

 private:
  double interval_sec_ = 0;
  Series lag_sec_;
  std::vector<std::vector<float>> rows_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_ALIGNED_LIGHT_H_
