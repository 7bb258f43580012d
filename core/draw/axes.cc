#include "core/draw/axes.h"

#include <fmt/format.h>

#include "core/draw/canvas.h"

namespace swellgrid {
namespace {

constexpr int kTickLength = 5;
constexpr Colour kGrid = 0xE4E4E4;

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

void DrawAxes(Surface& surface, const Axes& axes, AxesStyle style) {
  const auto [left, top, width, height] = axes.box;
  for (const Tick& tick : TicksBetween(axes.x.low, axes.x.high, std::clamp(width / 45, 2, 9))) {
    if (!style.x_ticks) break;
    const int x = axes.At(tick.value, 0).x;
    if (style.grid) surface.Fill({x, top, 1, height}, kGrid);
    surface.Fill({x, top + height, 1, kTickLength}, kInk);
    if (style.x_numbers)
      surface.Text(Point(x, top + height + 16), tick.label, {.size_px = kTickTextPx, .anchor = 0.5});
  }
  for (const Tick& tick : TicksBetween(axes.y.low, axes.y.high, height / (style.grid ? 36 : 26))) {
    const int y = axes.At(0, tick.value).y;
    if (style.grid) surface.Fill({left, y, width, 1}, kGrid);
    surface.Fill({left - kTickLength, y, kTickLength, 1}, kInk);
    surface.Text(Point(left - 9, y), tick.label, {.size_px = kTickTextPx, .anchor = 1});
  }
  surface.Fill({left, top, 1, height}, kInk);
  surface.Fill({left, top + height, width, 1}, kInk);
}

void DrawYLabel(Surface& surface, Box box, std::string_view label) {
  const double longest_px = box.height + 12.0;
  std::vector<std::string> lines = surface.Wrapped(label, kLabelPx, longest_px);
  for (; lines.size() > 2; lines.pop_back()) lines[lines.size() - 2] += " " + lines.back();
  float x = lines.size() == 1 ? 18 : 11;
  for (const std::string& line : lines) {
    surface.Text({x, box.y + box.height / 2.0F}, line,
                 {.size_px = kLabelPx, .anchor = 0.5, .upwards = true, .max_width_px = longest_px});
    x += 18;
  }
}

void DrawXLabel(Surface& surface, Box box, std::string_view label) {
  surface.Text(Point(box.x + box.width / 2.0, box.y + box.height + 40), label,
               {.size_px = kLabelPx, .anchor = 0.5});
}

void DrawColourBar(Surface& surface, Box bar, const ColourScale& scale) {
  Canvas colours({bar.height, 1});
  for (int y = 0; y < bar.height; ++y) *colours.row(y) = scale.colour(1 - y / (bar.height - 1.0));
  surface.Image(bar, colours);
  double widest_px = 0;
  for (const Tick& tick : scale.ticks) {
    const int y = bar.y + std::lround((1 - scale.values.ShareOf(tick.value)) * (bar.height - 1));
    surface.Fill({bar.x + bar.width, y, 4, 1}, kInk);
    surface.Text(Point(bar.x + bar.width + 7, y), tick.label, {.size_px = kTickTextPx});
    widest_px = std::max(widest_px, surface.WidthOf(tick.label, kTickTextPx));
  }
  const double label_x = bar.x + std::min(bar.width + widest_px + 22, kColourBarPx - 10.0);
  surface.Text(Point(label_x, bar.y + bar.height / 2.0), scale.label,
               {.size_px = kLabelPx, .anchor = 0.5, .upwards = true});
}

void DrawScaleBar(Surface& surface, Point left, double longest_px, double zoom,
                  std::optional<double> px_per_mm) {
  const double px_per_unit = px_per_mm.value_or(1) * zoom;
  // The first round length above zero on an axis twice as long is 0.4 to 1 times the longest.
  const std::vector<Tick> lengths = TicksBetween(0, 2 * longest_px / px_per_unit, 5);
  if (lengths.size() < 2) return;
  const float length = lengths[1].value * px_per_unit;
  surface.Line({left.x, left.y + 2}, {left.x + length, left.y + 2}, kInk, 4);
  const std::string label = lengths[1].label + (px_per_mm ? " mm" : " px");
  const double middle = std::max<double>(length, surface.WidthOf(label, kTickTextPx)) / 2;
  surface.Text(Point(left.x + middle, left.y + 17), label, {.size_px = kTickTextPx, .anchor = 0.5});
}

}  // namespace swellgrid
