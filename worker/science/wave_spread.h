// How fast a wave spread, which way and from where.

#ifndef SWELLGRID_WORKER_SCIENCE_WAVE_SPREAD_H_
#define SWELLGRID_WORKER_SCIENCE_WAVE_SPREAD_H_

#include "core/results/findings.h"
#include "worker/science/arrival_map.h"

namespace swellgrid {

// A map with no elements is that of an event with no masks.
WaveSpread MeasureSpread(const ArrivalMap& map);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_WAVE_SPREAD_H_
