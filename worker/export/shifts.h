#ifndef SWELLGRID_WORKER_EXPORT_SHIFTS_H_
#define SWELLGRID_WORKER_EXPORT_SHIFTS_H_

#include "worker/export/lane_pool.h"
#include "worker/export/stage_clock.h"
#include "worker/measure/speed.h"

namespace swellgrid {

// Measures shifts on the pool's lanes, a batch of steps at a time. The pool and the clock must outlive it.
MeasureShifts ShiftsOn(LanePool& lanes, StageClock& clock);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_SHIFTS_H_
