// The wave's times against the stimulus and the electrode.

#ifndef SWELLGRID_WORKER_SCIENCE_PLACES_WAVE_TIMING_H_
#define SWELLGRID_WORKER_SCIENCE_PLACES_WAVE_TIMING_H_

#include "core/project/event.h"
#include "core/results/findings.h"
#include "swellgrid/v1/job.pb.h"
#include "worker/science/masks/arrival_map.h"

namespace swellgrid {

// `settings` has the stimulus times and the electrode's position, or lacks them.
WaveTiming MeasureTiming(const Event& event, const v1::Settings& settings, const ArrivalMap& map);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_PLACES_WAVE_TIMING_H_
