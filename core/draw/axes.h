// What gives a picture its scales: axes, colour bars and scale bars.

#ifndef SWELLGRID_CORE_DRAW_AXES_H_
#define SWELLGRID_CORE_DRAW_AXES_H_

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/draw/surface.h"

namespace swellgrid {

inline constexpr double kTickTextPx = 13, kLabelPx = 15;

struct Tick {
  double value = 0;
  std::string label;
};

// Round values from `low` to `high`, no more than `most` + 1 of them. `low` is below `high`.
std::vector<Tick> TicksBetween(double low, double high, int most);

// The values that an axis shows.
struct AxisRange {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  bool empty() const { return high < low; }
  void Hold(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  AxisRange Padded(double share) const {
    if (empty()) return {0, 1};
    const double size = std::max(std::abs(low), std::abs(high));
    const double pad =
        high - low > 1e-9 * size ? share * (high - low) : std::max(0.1 * size, size == 0 ? 1.0 : 0.0);
    return {low - pad, high + pad};
  }
  double ShareOf(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }
};

struct Axes {
  Box box;
  AxisRange x;
  AxisRange y;

  Point At(double x_value, double y_value) const {
    return {static_cast<float>(box.x + x.ShareOf(x_value) * box.width),
            static_cast<float>(box.y + (1 - y.ShareOf(y_value)) * box.height)};
  }
};

struct AxesStyle {
  bool grid = false;
  bool x_ticks = true;
  bool x_numbers = true;
};

// The left and bottom edges of `axes.box`, with their ticks and numbers outside.
void DrawAxes(Surface& surface, const Axes& axes, AxesStyle style = {});
// At the surface's left edge, in up to two lines, and below the numbers.
void DrawYLabel(Surface& surface, Box box, std::string_view label);
void DrawXLabel(Surface& surface, Box box, std::string_view label);

struct ColourScale {
  AxisRange values;
  // From 0 at the lowest value to 1 at the highest.
  Colour (*colour)(double share) = Viridis;
  std::string label;
  std::vector<Tick> ticks = TicksBetween(values.low, values.high, 6);
};

// What a colour bar takes to the right of its own left edge, with its numbers and label.
inline constexpr int kColourBarPx = 92;
void DrawColourBar(Surface& surface, Box bar, const ColourScale& scale);

// A bar of a round length, at most `longest_px`, with that length below it. `zoom` is how many of the
// surface's pixels one of the frame's takes. Without a scale, it counts the frame's pixels. It is about 30 px
// high.
void DrawScaleBar(Surface& surface, Point left, double longest_px, double zoom,
                  std::optional<double> px_per_mm);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_AXES_H_
