// The amplitude, rise, duration and recovery of the light's change at some places.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_TIME_COURSE_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_TIME_COURSE_H_

#include <cmath>
#include <string_view>

#include "core/results/findings.h"
#include "worker/science/signal/aligned_light.h"

namespace swellgrid {

struct CourseFit {
  // No figures, for this reason.
  static CourseFit Empty(std::string_view why);

  WaveSignal signal;
  // The lag at which the course begins to move.
  double foot_sec = kEmpty;
  // Frames up to this time could still change the figures.
  double wants_until_sec = -HUGE_VAL;
};

CourseFit FitTimeCourse(const PlaceLights& lights);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_TIME_COURSE_H_
