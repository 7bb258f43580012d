// Takes out of an event's masks the objects that come and go.

#ifndef SWELLGRID_WORKER_SCIENCE_MASKS_SPECKS_H_
#define SWELLGRID_WORKER_SCIENCE_MASKS_SPECKS_H_

#include <span>

#include "core/results/measurements.h"
#include "worker/measure/mask_history.h"

namespace swellgrid {

// An object goes on from one frame to the next where its pixels overlap or touch, so a thin band that travels
// lasts though none of its pixels does. Frames that were lost or leaked come out empty.
MaskHistory WithoutSpecks(const MaskHistory& history, std::span<const MaskFault> faults, int speck_frames);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_MASKS_SPECKS_H_
