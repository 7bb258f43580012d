// The outlines of an event's masks, coloured by time, over the first frame that has one.

#include <algorithm>

#include "core/draw/map_figure.h"
#include "core/outputs/event/event_writer.h"
#include "core/outputs/layout.h"
#include "core/outputs/writers.h"

namespace swellgrid {
namespace {

constexpr int kContourMapSidePx = 1100;

}  // namespace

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
  for (FrameIndex frame = outlined.first; frame <= outlined.last; ++frame) {
    std::vector<Point> points = writing.film.OutlineOf(frame);
    for (Point& point : points) point = figure.At(point);
    figure.canvas().Outline(points, Viridis((frame - outlined.first) / std::max(outlined.size() - 1.0, 1.0)));
  }
  SG_ASSIGN_OR_RETURN(const std::string png, figure.Finish(event, "Contour map", outlined));
  const std::string path = PathsOf(writing.results.settings.layout(), EventFile::kContourMap, event).front();
  return writing.folder.Write(v1::OUTPUT_CONTOUR_MAP, path, png);
}

}  // namespace swellgrid
