#include "core/draw/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace swellgrid {
namespace {

constexpr int kWidth = 800;
constexpr int kLeft = 92, kRight = 28, kTop = 48, kBottom = 56, kBetweenPanels = 16;
constexpr int kTickLength = 5;
constexpr double kTickTextPx = 13, kLabelPx = 15, kTitlePx = 17;
constexpr Colour kGrid = 0xE4E4E4;

// The values that an axis shows.
struct Extent {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  bool empty() const { return high < low; }
  void Hold(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  Extent Padded(double share) const {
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
  Extent x;
  Extent y;

  Point At(double x_value, double y_value) const {
    return {static_cast<float>(box.x + x.ShareOf(x_value) * box.width),
            static_cast<float>(box.y + (1 - y.ShareOf(y_value)) * box.height)};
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

void DrawCurve(Canvas& canvas, const Axes& axes, const Curve& curve) {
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

void DrawGrid(Canvas& canvas, const Axes& axes, bool label_x) {
  const auto [left, top, width, height] = axes.box;
  for (const Tick& tick : TicksBetween(axes.x.low, axes.x.high, 9)) {
    const int x = axes.At(tick.value, 0).x;
    canvas.Fill({x, top, 1, height}, kGrid);
    canvas.Fill({x, top + height, 1, kTickLength}, kInk);
    if (label_x)
      canvas.Text(Point(x, top + height + 16), tick.label, {.size_px = kTickTextPx, .anchor = 0.5});
  }
  for (const Tick& tick : TicksBetween(axes.y.low, axes.y.high, height / 36)) {
    const int y = axes.At(0, tick.value).y;
    canvas.Fill({left, y, width, 1}, kGrid);
    canvas.Fill({left - kTickLength, y, kTickLength, 1}, kInk);
    canvas.Text(Point(left - 9, y), tick.label, {.size_px = kTickTextPx, .anchor = 1});
  }
  canvas.Fill({left, top, 1, height}, kInk);
  canvas.Fill({left, top + height, width, 1}, kInk);
}

void DrawPanel(Canvas& canvas, const Plot& plot, const Panel& panel, Box box, Extent x) {
  Extent y;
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
  DrawGrid(canvas, axes, &panel == &plot.panels.back());
  for (const Curve& curve : panel.curves) DrawCurve(canvas, axes, curve);
  const float middle = box.y + box.height / 2.0F;
  if (blank)
    canvas.Text({box.x + box.width / 2.0F, middle}, "no values", {.size_px = kTitlePx, .anchor = 0.5});
  canvas.Text({18, middle}, panel.y_label,
              {.size_px = kLabelPx, .anchor = 0.5, .upwards = true, .max_width_px = box.height + 12.0});
}

// From the right end of the title's line. Returns where it begins.
int DrawLegend(Canvas& canvas, const std::vector<Band>& bands) {
  int x = kWidth - kRight;
  std::set<std::string_view> shown;
  for (const Band& band : bands) {
    if (!shown.insert(band.label).second) continue;
    x -= canvas.WidthOf(band.label, kTickTextPx);
    canvas.Text(Point(x, kTop / 2.0), band.label, {.size_px = kTickTextPx});
    canvas.Fill({x - 20, kTop / 2 - 7, 15, 14}, band.colour);
    x -= 34;
  }
  return x;
}

}  // namespace

std::vector<Tick> TicksBetween(double low, double high, int most) {
  const double least_step = (high - low) / most;
  if (!std::isnormal(least_step)) return {};
  const int power = std::floor(std::log10(least_step));
  int multiple = 10;
  for (const int smaller : {5, 2, 1}) {
    if (smaller * std::pow(10, power) >= least_step) multiple = smaller;
  }
  const double step = multiple * std::pow(10, power);
  const int decimals = std::max(0, -power - (multiple == 10 ? 1 : 0));
  std::vector<Tick> ticks;
  for (int i = 0; i <= most; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (value > high + 1e-9 * step) break;
    const double size = std::abs(value);
    const std::string digits =
        decimals > 5 || size >= 1e7 ? fmt::format("{:g}", size) : fmt::format("{:.{}f}", size, decimals);
    ticks.push_back({value, (value < 0 ? "−" : "") + digits});
  }
  return ticks;
}

absl::StatusOr<std::string> Draw(const Plot& plot) {
  const int panels = plot.panels.size();
  const int panel_height = panels == 1 ? 346 : 170;
  const int height = kTop + panels * (panel_height + kBetweenPanels) - kBetweenPanels + kBottom;
  Canvas canvas({height, kWidth});
  Extent x;
  for (const Panel& panel : plot.panels) {
    for (const Curve& curve : panel.curves) {
      for (const double value : curve.x) x.Hold(value);
    }
  }
  Box box{kLeft, kTop, kWidth - kLeft - kRight, panel_height};
  for (const Panel& panel : plot.panels) {
    DrawPanel(canvas, plot, panel, box, x.Padded(0.02));
    box.y += panel_height + kBetweenPanels;
  }
  const double title_width = DrawLegend(canvas, plot.bands) - kLeft;
  canvas.Text(Point(kLeft, kTop / 2.0), plot.title, {.size_px = kTitlePx, .max_width_px = title_width});
  canvas.Text(Point(kLeft + box.width / 2.0, height - 16), plot.x_label,
              {.size_px = kLabelPx, .anchor = 0.5});
  return canvas.Png();
}

}  // namespace swellgrid
