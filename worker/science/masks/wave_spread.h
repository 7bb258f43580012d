// How fast a wave spread, which way and from where.

#ifndef SWELLGRID_WORKER_SCIENCE_MASKS_WAVE_SPREAD_H_
#define SWELLGRID_WORKER_SCIENCE_MASKS_WAVE_SPREAD_H_

#include <optional>
#include <span>

#include "core/results/findings.h"
#include "worker/science/masks/arrival_map.h"

namespace swellgrid {

WaveSpread MeasureSpread(const ArrivalMap& map);

struct SpeedProbe {
  Point at;
  // A unit vector along which to take the speed. Without one it is taken across the front.
  std::optional<Point> along;
};

// The median of the local speeds, in pixels per period; kEmpty if the map shows no moving front at `probes`.
double SpeedAt(const ArrivalMap& map, std::span<const SpeedProbe> probes);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_MASKS_WAVE_SPREAD_H_
