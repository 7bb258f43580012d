// How fast a wave spread, which way and from where.

#ifndef SWELLGRID_WORKER_SCIENCE_MASKS_WAVE_SPREAD_H_
#define SWELLGRID_WORKER_SCIENCE_MASKS_WAVE_SPREAD_H_

#include "core/results/findings.h"
#include "worker/science/masks/arrival_map.h"

namespace swellgrid {

WaveSpread MeasureSpread(const ArrivalMap& map);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_MASKS_WAVE_SPREAD_H_
