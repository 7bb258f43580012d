#ifndef SWELLGRID_WORKER_PIPELINE_SHIFTS_H_
#define SWELLGRID_WORKER_PIPELINE_SHIFTS_H_

#include "worker/measure/speed.h"
#include "worker/pipeline/lane_pool.h"
#include "worker/pipeline/stage_clock.h"

namespace swellgrid {

// Measures shifts on the pool's lanes, a batch of steps at a time. The pool and the clock must outlive it.
MeasureShifts ShiftsOn(LanePool& lanes, StageClock& clock);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_PIPELINE_SHIFTS_H_
