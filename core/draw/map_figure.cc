#include "core/draw/map_figure.h"

#include <cmath>

namespace swellgrid {
namespace {

constexpr int kMapLeft = 16, kMapTop = 44, kMapRight = 112, kMapBottom = 48;
// A thin frame still leaves room for the bars and the text.
constexpr int kLeastWidth = 560, kLeastHeight = 240;

// An enlargement is whole, so that all the frame's pixels look alike.
double ZoomFor(Size frame, int longest_side_px) {
  const double zoom = static_cast<double>(longest_side_px) / std::max(frame.height, frame.width);
  return zoom > 1 ? std::floor(zoom) : zoom;
}

int Zoomed(int side, double zoom) { return std::max<int>(std::lround(side * zoom), 1); }

}  // namespace

std::string TitleOf(std::string_view subject, const Event& event) {
  return fmt::format("{}: {}", subject, Canvas::CanDraw(event.label) ? event.label : event.id);
}

double ClockAt(const Event& event, FrameIndex frame) {
  const FrameClock clock = event.calibration.clock();
  const FrameIndex start = event.frames.first;
  return event.calibration.fps ? clock.SecondsAfter(start, frame - start)
                               : clock.PeriodsAfter(start, frame - start);
}

std::string ClockLabel(const Event& event) {
  return event.calibration.fps ? "Time from event start (s)" : "Frames from event start";
}

std::vector<Tick> TimeTicks(const Event& event, FrameRange frames) {
  const int steps = std::max(frames.size() - 1, 1);
  return TicksBetween(ClockAt(event, frames.first), ClockAt(event, frames.first + steps),
                      std::min(steps, 14));
}

MapFigure::MapFigure(Size frame, int longest_side_px)
    : frame_(frame),
      zoom_(ZoomFor(frame, longest_side_px)),
      area_{kMapLeft, kMapTop, Zoomed(frame.width, zoom_), Zoomed(frame.height, zoom_)},
      canvas_({kMapTop + std::max(area_.height, kLeastHeight) + kMapBottom,
               kMapLeft + std::max(area_.width, kLeastWidth) + kMapRight}) {}

Point MapFigure::At(Point in_frame) const {
  return Point(area_.x + (in_frame.x + 0.5) * zoom_, area_.y + (in_frame.y + 0.5) * zoom_);
}

void MapFigure::DrawColourBar(const Event& event, FrameRange frames) {
  const Box bar{canvas_.size().width - kMapRight + 14, kMapTop, 18,
                canvas_.size().height - kMapTop - kMapBottom};
  for (int y = 0; y < bar.height; ++y)
    canvas_.Fill({bar.x, bar.y + y, bar.width, 1}, Viridis(1 - y / (bar.height - 1.0)));
  const double first = ClockAt(event, frames.first),
               last = ClockAt(event, std::max(frames.last, frames.first + 1));
  for (const Tick& tick : TimeTicks(event, frames)) {
    const int y = bar.y + std::lround((last - tick.value) / (last - first) * (bar.height - 1));
    canvas_.Fill({bar.x + bar.width, y, 4, 1}, kInk);
    canvas_.Text(Point(bar.x + bar.width + 7, y), tick.label, {.size_px = 13});
  }
  canvas_.Text(Point(canvas_.size().width - 16, bar.y + bar.height / 2.0), ClockLabel(event),
               {.size_px = 15, .anchor = 0.5, .upwards = true});
}

void MapFigure::DrawScaleBar(const Event& event) {
  const double px_per_unit = event.calibration.px_per_mm.value_or(1) * zoom_;
  // The first round length above zero on an axis as wide as this is 80 to 200 pixels long.
  const std::vector<Tick> lengths = TicksBetween(0, 400 / px_per_unit, 5);
  if (lengths.size() < 2) return;
  const int width = std::lround(lengths[1].value * px_per_unit), y = canvas_.size().height - kMapBottom + 10;
  canvas_.Fill({kMapLeft, y, width, 5}, kInk);
  canvas_.Text(Point(kMapLeft + width / 2.0, y + 19),
               lengths[1].label + (event.calibration.px_per_mm ? " mm" : " px"), {.anchor = 0.5});
}

absl::StatusOr<std::string> MapFigure::Finish(const Event& event, std::string_view subject, FrameRange frames,
                                              std::string_view caption) {
  const auto [height, width] = canvas_.size();
  DrawColourBar(event, frames);
  DrawScaleBar(event);
  canvas_.Text(Point(kMapLeft, kMapTop / 2.0), TitleOf(subject, event),
               {.size_px = 17, .max_width_px = width - 2.0 * kMapLeft});
  canvas_.Text(Point(width - kMapLeft, height - kMapBottom + 26), caption,
               {.size_px = 13, .anchor = 1, .max_width_px = width - 240.0});
  return canvas_.Png();
}

}  // namespace swellgrid
