// Finds the frames whose masks do not show where the wave was then. docs/waves.md has the rules.

#ifndef SWELLGRID_WORKER_MEASURE_MASK_FAULTS_H_
#define SWELLGRID_WORKER_MEASURE_MASK_FAULTS_H_

#include <vector>

#include "core/project/event.h"
#include "core/results/measurements.h"
#include "worker/measure/mask_history.h"

namespace swellgrid {

// How many frames a speck may last.
int SpeckFrames(double fps);

// One for each frame of `history`.
std::vector<MaskFault> FindMaskFaults(const MaskHistory& history, const Event& event);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_MASK_FAULTS_H_
