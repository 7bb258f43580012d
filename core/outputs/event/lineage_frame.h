// The images of `--only lineage-images`.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_LINEAGE_FRAME_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_LINEAGE_FRAME_H_

#include <span>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/draw/canvas.h"
#include "core/results/measurements.h"

namespace swellgrid {

struct TrackShape {
  const Track* track = nullptr;
  // The track's point in this frame, and its pixels.
  const TrackPoint* point = nullptr;
  std::vector<PixelRun> runs;
};

// One frame, with each track tinted and labelled. `background` is 8-bit grey, and `canvas` has its size.
void DrawLineageFrame(FrameView background, std::span<const TrackShape> shapes, Canvas& canvas);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_LINEAGE_FRAME_H_
