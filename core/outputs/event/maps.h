// Pictures of an event drawn over one of its frames. `background` is 8-bit grey. Each is returned as a PNG
// file.

#ifndef SWELLGRID_CORE_OUTPUTS_EVENT_MAPS_H_
#define SWELLGRID_CORE_OUTPUTS_EVENT_MAPS_H_

#include <span>
#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/status.h"
#include "core/draw/map_figure.h"
#include "core/project/event.h"
#include "core/results/measurements.h"

namespace swellgrid {

// The outline of each event frame's composed mask, coloured by time. For one thread at a time.
class ContourMap {
 public:
  // Below the event's folder.
  static std::string PathOf(const Event& event);

  // `outlined` runs from the first frame with an outline to the last; `background` is the first, and is
  // copied. `event` must outlive the map.
  ContourMap(const Event& event, FrameView background, FrameRange outlined);

  void Add(FrameIndex frame, std::span<const Point> outline);
  absl::StatusOr<std::string> Finish();

 private:
  const Event* event_;
  FrameRange outlined_;
  MapFigure figure_;
};

struct TrackShape {
  const Track* track = nullptr;
  // The track's point in this frame, and its pixels.
  const TrackPoint* point = nullptr;
  std::vector<PixelRun> runs;
};

// One frame with each track tinted and labelled.
absl::StatusOr<std::string> DrawLineageFrame(FrameView background, std::span<const TrackShape> shapes);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_EVENT_MAPS_H_
