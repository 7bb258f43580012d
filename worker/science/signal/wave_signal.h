// How the light changes where the wave passes. docs/waves.md has the definitions.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_WAVE_SIGNAL_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_WAVE_SIGNAL_H_

#include <span>
#include <vector>

#include "core/project/event.h"
#include "core/results/findings.h"
#include "worker/science/masks/arrival_map.h"
#include "worker/science/signal/light_samples.h"
#include "worker/science/signal/time_course.h"

namespace swellgrid {

// From the event's start. Without a frame rate, a frame is taken for a second.
double SignalSecondsOf(const Event& event, FrameIndex frame);

// Those of the samples' frames that show the tissue under its usual light: no black frames and no flashes.
std::vector<FrameIndex> WellLitFrames(const Event& event, const LightSamples& samples);

// Joins the patches that the wave reached to their times of arrival. `event` and `samples` must outlive it.
class SignalMeter {
 public:
  SignalMeter(const Event& event, const ArrivalMap& map, const WaveSpread& spread,
              const LightSamples& samples, size_t least_places);

  // With none, no film could give a figure, so that none need be read.
  const Series& arrival_sec() const { return arrival_sec_; }
  // The samples have all of `frames`, which ascend.
  absl::StatusOr<CourseFit> Measure(std::span<const FrameIndex> frames) const;

 private:
  const Event& event_;
  const LightSamples& samples_;
  // Each patch's place among the samples', and its arrival.
  std::vector<int> patches_;
  Series arrival_sec_;
  // The variance of the error of those arrivals.
  double doubt_sec2_ = 0;
  bool has_wave_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_WAVE_SIGNAL_H_
