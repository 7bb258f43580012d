// Finds, in a mean time course, the change that the masks mark.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_LEADING_PHASE_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_LEADING_PHASE_H_

#include "core/base/status.h"
#include "worker/science/signal/aligned_light.h"

namespace swellgrid {

// All times are lags after the arrival.
struct LeadingPhase {
  // 1 where the tissue brightens, -1 where it darkens.
  int sign = 0;
  // The level before the front is taken between these two.
  double rest_sec = 0;
  double foot_sec = 0;
  double steepest_sec = 0;
  // Where the change levels off.
  double shoulder_sec = 0;
  // A noisy course is to be averaged this far to either side.
  double smoothing_sec = 0;
  // The slope before the front.
  double drift_per_sec = 0;
  // A trend that had lasted for a while by then, such as an earlier wave's recovery or a lamp's drift: its
  // slope at the foot, and how fast that dies away.
  double trend_per_sec = 0;
  double trend_decay_per_sec = 0;

  // What the trend adds after the foot.
  double TrendAt(double lag_sec) const;
};

// `noise` is the course's standard error, and `interval_sec` the time between frames. An error says why there
// is no such change.
absl::StatusOr<LeadingPhase> FindLeadingPhase(const MeanCourse& course, double noise, double interval_sec);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_LEADING_PHASE_H_
