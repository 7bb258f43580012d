// The geometry of one frame's mask. It depends on no other frame, so frames are taken side by side.

#ifndef SWELLGRID_WORKER_MEASURE_SHAPES_H_
#define SWELLGRID_WORKER_MEASURE_SHAPES_H_

#include <cstdint>
#include <vector>

#include "kernels/backend.h"
#include "worker/measure/components.h"
#include "worker/measure/fronts.h"
#include "worker/measure/outline.h"

namespace swellgrid {

// A component of the composed mask.
struct Shape {
  // Of its part inside the ROI.
  int64_t area_in_roi_px = 0;
  // Null unless it is too long for `short_contour`.
  OutlineRef outline;
  ShortContour short_contour;
};

struct FrameShapes {
  // Of the measured mask. Each has the very outline of the shape that it lies in, if that has one.
  Fronts fronts;
  Components components;
  // One for each component.
  std::vector<Shape> shapes;
  Contours contours;

  OutlineRef ComposedOutline() const;
};

// Shapes have outlines of their own only with `outline_each`.
FrameShapes FindShapes(const ComposedMask& mask, bool outline_each);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_SHAPES_H_
