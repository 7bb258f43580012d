// The outlines of an event's masks, coloured by time, over the first frame that has one.

#include "core/outputs/event/contour_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/draw/map_figure.h"
#include "core/outputs/event/event_writer.h"
#include "core/outputs/layout.h"
#include "core/outputs/writers.h"

namespace swellgrid {
namespace {

constexpr int kContourMapSidePx = 1100;
// More lie so close together that they make a moiré.
constexpr int kMostOutlines = 24;

// Every frame, or else those nearest to round times. `caption` says which.
std::vector<FrameIndex> OutlinedFrames(const Event& event, FrameRange outlined, std::string& caption) {
  std::vector<FrameIndex> all;
  for (FrameIndex frame = outlined.first; frame <= outlined.last; ++frame) all.push_back(frame);
  if (all.size() <= kMostOutlines + 1) return all;
  const std::vector<Tick> times =
      TicksBetween(ClockAt(event, outlined.first), ClockAt(event, outlined.last), kMostOutlines);
  caption = fmt::format("An outline every {:.3g} {}, and the first and the last.",
                        times[1].value - times[0].value, event.calibration.fps ? "s" : "frames");
  std::set<FrameIndex> frames = {outlined.first, outlined.last};
  for (const Tick& time : times)
    frames.insert(std::ranges::min(
        all, {}, [&](FrameIndex frame) { return std::abs(ClockAt(event, frame) - time.value); }));
  return {frames.begin(), frames.end()};
}

}  // namespace

bool ContourMapMayShow(const Event& event, FrameIndex first, FrameIndex frame) {
  if (frame - first <= kMostOutlines) return true;
  const double time = ClockAt(event, frame);
  // The round times of any longer span are multiples of this.
  const double unit = std::pow(10, std::floor(std::log10((time - ClockAt(event, first)) / kMostOutlines)));
  // A little past half-way to its neighbours, for rounding.
  const auto towards = [&](FrameIndex other) { return std::lerp(time, ClockAt(event, other), 0.51) / unit; };
  return std::ceil(towards(frame - 1)) <= towards(frame + 1);
}

absl::Status WriteContourMap(const EventWriting& writing) {
  const Event& event = writing.results.event;
  FrameRange outlined = event.frames;
  while (!outlined.empty() && writing.film.OutlineOf(outlined.first).empty()) ++outlined.first;
  while (!outlined.empty() && writing.film.OutlineOf(outlined.last).empty())
    outlined.last = outlined.last - 1;
  if (outlined.empty()) return absl::OkStatus();

  Buffer pixels;
  SG_ASSIGN_OR_RETURN(const FrameView background, writing.film.Grey(outlined.first, pixels));
  MapFigure figure(background.format.size, kContourMapSidePx);
  // Paler than the frame, or viridis's dark end would not show on it.
  figure.Paint([&](int y, int x) { return Grey(96 + background.row<uint8_t>(y)[x] * 5 / 8); });
  const AxisRange times{ClockAt(event, outlined.first),
                        ClockAt(event, std::max(outlined.last, outlined.first + 1))};
  std::string caption;
  for (const FrameIndex frame : OutlinedFrames(event, outlined, caption)) {
    std::vector<Point> points = writing.film.OutlineOf(frame);
    for (Point& point : points) point = figure.At(point);
    figure.canvas().Outline(points, Viridis(times.ShareOf(ClockAt(event, frame))));
  }
  SG_ASSIGN_OR_RETURN(const std::string png, figure.Finish(event, "Contour map", outlined, caption));
  const std::string path = PathsOf(writing.results.settings.layout(), EventFile::kContourMap, event).front();
  return writing.folder.Write(v1::OUTPUT_CONTOUR_MAP, path, png);
}

}  // namespace swellgrid
