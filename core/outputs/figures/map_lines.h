// Lines on the frame that follow from the arrival map or the ROI. Their points are in the frame's pixels.

#ifndef SWELLGRID_CORE_OUTPUTS_FIGURES_MAP_LINES_H_
#define SWELLGRID_CORE_OUTPUTS_FIGURES_MAP_LINES_H_

#include <span>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/draw/surface.h"
#include "core/results/findings.h"

namespace swellgrid {

using Polyline = std::vector<Point>;

// Where the wave stands in an event frame, counted from 0: the edges between what it has reached and what it
// will reach.
std::vector<Polyline> FrontAt(const Measurements& measured, int frame);

// Each ends where it began.
std::vector<Polyline> OutlinesOf(const BitMask& mask);

// The longest line that crosses all fronts at right angles, in the direction of the wave. Along it the wave
// moves at its true speed. It is empty if the map gives no direction.
Polyline MainPath(const Measurements& measured, const WaveSpread& spread);

// Where a frame is drawn on a surface.
struct FramePlace {
  Size frame;
  Box box;

  double zoom() const { return 1.0 * box.width / frame.width; }
  Point At(Point in_frame) const;
  // With a halo of the second colour, so that it shows on any ground.
  void Draw(Surface& surface, std::span<const Polyline> lines, Colour colour, Colour halo,
            double width_px) const;
  void Draw(Surface& surface, std::span<const Polyline> lines, Colour colour, double width_px) const;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_FIGURES_MAP_LINES_H_
