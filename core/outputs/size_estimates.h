// About how much an output takes on disk, for `check` and the quotas. Noise, which decides it, is not known
// beforehand.

#ifndef SWELLGRID_CORE_OUTPUTS_SIZE_ESTIMATES_H_
#define SWELLGRID_CORE_OUTPUTS_SIZE_ESTIMATES_H_

#include "core/project/event.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

struct OutputOfEvent {
  v1::Output output;
  v1::Layout layout;
  const Event& event;
  const v1::FrameTable& frames;
};

using SizeEstimateFunction = double(const OutputOfEvent& of);

// An image for each frame.
SizeEstimateFunction BaselineBytes, FramesBytes, AnalysisBytes, OverlaysBytes, MasksBytes;
// One picture of the whole frame, with a few tables.
SizeEstimateFunction MapBytes;
// They are drawn at a size of their own, whatever the frames' is.
SizeEstimateFunction FiguresBytes, MovieBytes;
// Tables and plots.
SizeEstimateFunction SmallFilesBytes;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_SIZE_ESTIMATES_H_
