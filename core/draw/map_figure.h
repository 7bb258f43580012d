// What surrounds a map of the frame: its title, colour bar and scale bar.

#ifndef SWELLGRID_CORE_DRAW_MAP_FIGURE_H_
#define SWELLGRID_CORE_DRAW_MAP_FIGURE_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/draw/canvas.h"
#include "core/draw/plot.h"
#include "core/project/event.h"

namespace swellgrid {

// `Area recruited: SD 2`. The event's id stands in for a label that the font cannot show.
std::string TitleOf(std::string_view subject, const Event& event);

// The event's clock in plots: seconds from its start, or frames without a frame rate.
double ClockAt(const Event& event, FrameIndex frame);
std::string ClockLabel(const Event& event);

// The round times that a colour bar over `frames` marks.
std::vector<Tick> TimeTicks(const Event& event, FrameRange frames);

class MapFigure {
 public:
  // The frame is enlarged or reduced to about `longest_side_px`.
  MapFigure(Size frame, int longest_side_px);

  Canvas& canvas() { return canvas_; }
  // Where the frame lies on the canvas.
  Box area() const { return area_; }
  // Where a position in the frame lies on the canvas.
  Point At(Point in_frame) const;

  // Gives each pixel of area() the colour that `colour_at(y, x)` has for the frame's nearest pixel.
  template <typename ColourAt>
  void Paint(const ColourAt& colour_at) {
    std::vector<int> columns(area_.width);
    for (int x = 0; x < area_.width; ++x) columns[x] = Nearest(x, frame_.width);
    for (int y = 0; y < area_.height; ++y) {
      const int frame_y = Nearest(y, frame_.height);
      uint32_t* const row = canvas_.row(area_.y + y) + area_.x;
      if (y > 0 && frame_y == Nearest(y - 1, frame_.height)) {
        std::copy_n(row - canvas_.size().width, area_.width, row);
      } else if (const int zoom = static_cast<int>(zoom_); zoom > 1) {
        for (int x = 0; x < frame_.width; ++x) std::fill_n(row + x * zoom, zoom, colour_at(frame_y, x));
      } else {
        std::ranges::transform(columns, row, [&](int frame_x) { return colour_at(frame_y, frame_x); });
      }
    }
  }

  // Adds the surroundings, with viridis running over `frames`, and returns a PNG file. The caption may take
  // two lines.
  absl::StatusOr<std::string> Finish(const Event& event, std::string_view subject, FrameRange frames,
                                     std::string_view caption = {});

 private:
  int Nearest(int on_map, int frame_side) const {
    return std::min<int>((on_map + 0.5) / zoom_, frame_side - 1);
  }

  Size frame_;
  double zoom_;
  Box area_;
  Canvas canvas_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_DRAW_MAP_FIGURE_H_
