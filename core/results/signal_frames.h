// The frames from which a wave's light is sampled.

#ifndef SWELLGRID_CORE_RESULTS_SIGNAL_FRAMES_H_
#define SWELLGRID_CORE_RESULTS_SIGNAL_FRAMES_H_

#include <vector>

#include "core/project/event.h"

namespace swellgrid {

// Those among the event's baseline and event frames, ascending. A fast camera's are thinned.
std::vector<FrameIndex> OwnSignalFrames(const Event& event);

// Those before and after them that a job may have to read too, ascending, in a stack of `frame_count` frames.
// They lie further apart the further they are from the event, so there are at most a few hundred.
std::vector<FrameIndex> ExtraSignalFrames(const Event& event, int frame_count);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_SIGNAL_FRAMES_H_
