#include "core/draw/plot.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace swellgrid {
namespace {

constexpr int kLeft = 92, kBottom = 56, kBetweenPanels = 16;
constexpr double kTitlePx = 17;

struct PlotLayout {
  int width = 0;
  int top = 0;
  int right = 0;
  int panel_height = 0;
  bool grid = false;

  Size SizeOf(const Plot& plot) const {
    return {top + static_cast<int>(plot.panels.size()) * (panel_height + kBetweenPanels) - kBetweenPanels +
                kBottom,
            width};
  }
};

// Keeps the lowest and the highest point of each column of pixels, which look the same as all of them.
std::vector<Point> Thinned(const std::vector<Point>& line) {
  std::vector<Point> kept;
  for (auto first = line.begin(); first != line.end();) {
    const auto end =
        std::find_if(first, line.end(), [&](Point p) { return std::floor(p.x) > std::floor(first->x); });
    const auto [top, bottom] = std::minmax_element(first, end, [](Point a, Point b) { return a.y < b.y; });
    kept.push_back(*std::min(top, bottom));
    if (top != bottom) kept.push_back(*std::max(top, bottom));
    first = end;
  }
  return kept;
}

void DrawCurve(Surface& canvas, const Axes& axes, const Curve& curve) {
  constexpr size_t kMostDots = 40;
  std::vector<std::vector<Point>> pieces(1);
  for (size_t i = 0; i < curve.y.size(); ++i) {
    if (std::isfinite(curve.x[i]) && std::isfinite(curve.y[i])) {
      pieces.back().push_back(axes.At(curve.x[i], curve.y[i]));
    } else if (!pieces.back().empty()) {
      pieces.emplace_back();
    }
  }
  if (pieces.back().empty()) pieces.pop_back();
  for (const std::vector<Point>& piece : pieces) {
    canvas.Line(curve.guide ? piece : Thinned(piece), curve.colour, curve.guide ? 1 : 1.8);
    if (curve.guide || (piece.size() > 1 && curve.y.size() > kMostDots)) continue;
    for (const Point point : piece) canvas.Dot(point, 2.6, curve.colour);
  }
  if (pieces.empty() || curve.label.empty()) return;
  const Point end = pieces.back().back();
  canvas.Text({end.x - 3, end.y - 10}, curve.label,
              {.size_px = kTickTextPx, .anchor = 1, .colour = curve.colour});
}

void DrawPanel(Surface& canvas, const Plot& plot, const Panel& panel, Box box, AxisRange x, bool grid) {
  AxisRange y;
  for (const Curve& curve : panel.curves) {
    for (const double value : curve.y) y.Hold(value);
  }
  const bool blank = y.empty();
  if (panel.shows_zero && !blank) y.Hold(0);
  const Axes axes{box, x, y.Padded(0.07)};
  for (const Band& band : plot.bands) {
    const int from = axes.At(band.from, 0).x, to = axes.At(band.to, 0).x;
    canvas.Fill({from, box.y, std::max(to - from, 1), box.height}, band.colour);
  }
  DrawAxes(canvas, axes, {.grid = grid, .x_numbers = &panel == &plot.panels.back()});
  for (const Curve& curve : panel.curves) DrawCurve(canvas, axes, curve);
  const float middle = box.y + box.height / 2.0F;
  if (blank)
    canvas.Text({box.x + box.width / 2.0F, middle}, "no values", {.size_px = kTitlePx, .anchor = 0.5});
  DrawYLabel(canvas, box, panel.y_label);
}

// From the right end of the title's line. Returns where it begins.
int DrawLegend(Surface& canvas, const std::vector<Band>& bands, const PlotLayout& layout) {
  int x = layout.width - layout.right;
  std::set<std::string_view> shown;
  for (const Band& band : bands) {
    if (!shown.insert(band.label).second) continue;
    x -= canvas.WidthOf(band.label, kTickTextPx);
    canvas.Text(Point(x, layout.top / 2.0), band.label, {.size_px = kTickTextPx});
    canvas.Fill({x - 20, layout.top / 2 - 7, 15, 14}, band.colour);
    x -= 34;
  }
  return x;
}

void DrawPlot(Surface& canvas, const Plot& plot, const PlotLayout& layout) {
  AxisRange x;
  for (const Panel& panel : plot.panels) {
    for (const Curve& curve : panel.curves) {
      for (const double value : curve.x) x.Hold(value);
    }
  }
  Box box{kLeft, layout.top, layout.width - kLeft - layout.right, layout.panel_height};
  for (const Panel& panel : plot.panels) {
    DrawPanel(canvas, plot, panel, box, x.Padded(0.02), layout.grid);
    if (&panel != &plot.panels.back()) box.y += layout.panel_height + kBetweenPanels;
  }
  // A long label starts further left than the panels do.
  const int excess = std::max<int>(canvas.WidthOf(plot.x_label, kLabelPx) - box.width, 0);
  DrawXLabel(canvas, {box.x - excess, box.y, box.width + excess, box.height}, plot.x_label);
}

}  // namespace

absl::StatusOr<std::string> Draw(const Plot& plot) {
  const PlotLayout layout{.width = 800,
                          .top = 48,
                          .right = 28,
                          .panel_height = plot.panels.size() == 1 ? 346 : 170,
                          .grid = true};
  Canvas canvas(layout.SizeOf(plot));
  DrawPlot(canvas, plot, layout);
  const double title_width = DrawLegend(canvas, plot.bands, layout) - kLeft;
  canvas.Text(Point(kLeft, layout.top / 2.0), plot.title, {.size_px = kTitlePx, .max_width_px = title_width});
  return canvas.Png();
}

absl::StatusOr<FigureFiles> DrawForJournal(const Plot& plot) {
  const PlotLayout layout{.width = kOneColumnPx,
                          .top = plot.bands.empty() ? 12 : 32,
                          .right = 16,
                          .panel_height = plot.panels.size() == 1 ? 240 : 140};
  JournalFigure figure(layout.SizeOf(plot));
  DrawPlot(figure, plot, layout);
  DrawLegend(figure, plot.bands, layout);
  return figure.Finish();
}

}  // namespace swellgrid
