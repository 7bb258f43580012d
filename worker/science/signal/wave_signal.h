// How the light changes where the wave passes. docs/waves.md has the definitions.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_WAVE_SIGNAL_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_WAVE_SIGNAL_H_

#include <vector>

#include "core/project/event.h"
#include "core/results/findings.h"
#include "worker/science/masks/arrival_map.h"
#include "worker/science/signal/light_samples.h"
#include "worker/science/signal/time_course.h"

namespace swellgrid {

// Joins the patches that the wave reached to their times of arrival. Without a frame rate, a frame is taken
// for a second. `event` and `samples` must outlive it.
class SignalMeter {
 public:
  SignalMeter(const Event& event, const ArrivalMap& map, const WaveSpread& spread,
              const LightSamples& samples);

  // False if no film could give a figure, so that none need be read.
  bool has_places() const { return !patches_.empty(); }
  // Of the frames that the samples have by now.
  CourseFit Measure() const;
  // From the event's start.
  double SecondsOf(FrameIndex frame) const;

 private:
  const Event& event_;
  const LightSamples& samples_;
  const double fps_;
  // Each patch's place among the samples', and its arrival.
  std::vector<int> patches_;
  Series arrival_sec_;
  // The variance of the error of those arrivals.
  double doubt_sec2_ = 0;
  bool has_wave_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_WAVE_SIGNAL_H_
