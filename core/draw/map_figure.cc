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

absl::StatusOr<std::string> MapFigure::Finish(const Event& event, std::string_view subject, FrameRange frames,
                                              std::string_view caption) {
  const auto [height, width] = canvas_.size();
  const AxisRange times{ClockAt(event, frames.first),
                        ClockAt(event, std::max(frames.last, frames.first + 1))};
  DrawColourBar(canvas_, {width - kMapRight + 14, kMapTop, 18, height - kMapTop - kMapBottom},
                {.values = times, .label = ClockLabel(event), .ticks = TimeTicks(event, frames)});
  DrawScaleBar(canvas_, Point(kMapLeft, height - kMapBottom + 10), 200, zoom_, event.calibration.px_per_mm);
  canvas_.Text(Point(kMapLeft, kMapTop / 2.0), TitleOf(subject, event),
               {.size_px = 17, .max_width_px = width - 2.0 * kMapLeft});
  const double caption_px = width - 240.0;
  int y = height - kMapBottom + 17;
  for (const std::string& line : canvas_.Wrapped(caption, kTickTextPx, caption_px)) {
    canvas_.Text(Point(width - kMapLeft, y), line,
                 {.size_px = kTickTextPx, .anchor = 1, .max_width_px = caption_px});
    y += 17;
  }
  return canvas_.Png();
}

}  // namespace swellgrid
