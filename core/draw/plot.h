// Line plots: one or more panels above a shared horizontal axis.

#ifndef SWELLGRID_CORE_DRAW_PLOT_H_
#define SWELLGRID_CORE_DRAW_PLOT_H_

#include <string>
#include <vector>

#include "core/draw/axes.h"
#include "core/draw/canvas.h"
#include "core/draw/journal_figure.h"
#include "core/results/measurements.h"

namespace swellgrid {

struct Curve {
  // `x` ascends. The line is broken where `y` is kEmpty.
  Series x;
  Series y;
  Colour colour = DistinctColour(0);
  // Written at its end.
  std::string label;
  // A thin line with no dots, to guide the eye.
  bool guide = false;
};

// A stretch of the horizontal axis with a tint behind it. Those with one label share an entry in the legend.
struct Band {
  double from = 0;
  double to = 0;
  Colour colour = kWhite;
  std::string label;
};

struct Panel {
  std::string y_label;
  std::vector<Curve> curves;
  bool shows_zero = true;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::vector<Panel> panels;
  std::vector<Band> bands;
};

// A PNG file.
absl::StatusOr<std::string> Draw(const Plot& plot);
// One column wide, with no title and no grid.
absl::StatusOr<FigureFiles> DrawForJournal(const Plot& plot);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_PLOT_H_
