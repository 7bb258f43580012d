// ΔI/I₀ along a line of the frame, against time. A wave is a slanted edge in it, whose slope is its speed.

#ifndef SWELLGRID_CORE_OUTPUTS_FIGURES_KYMOGRAPH_H_
#define SWELLGRID_CORE_OUTPUTS_FIGURES_KYMOGRAPH_H_

#include <span>
#include <vector>

#include "core/outputs/figures/change_film.h"
#include "core/results/regions.h"

namespace swellgrid {

struct Kymograph {
  // A column for each of some evenly spaced times. The bottom row is the line's start.
  FloatImage change;
  // Of the first and the last column.
  AxisRange times;
  double length_px = 0;
};

// One for each line, from one pass over the film. A line has at least two different points, in the frame's
// pixels. Outside the frame its values are NaN.
absl::StatusOr<std::vector<Kymograph>> MakeKymographs(const ChangeFilm& film,
                                                      std::span<const std::vector<RoiPoint>> lines);

// Fills the surface, which is at least 460 by 260 pixels, with the picture, its axes and its colour bar.
void DrawKymograph(const Kymograph& kymograph, const ChangeFilm& film, Surface& surface);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_FIGURES_KYMOGRAPH_H_
