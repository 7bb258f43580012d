// The arrival map, and the steps of which it is made: a step is the pixels that arrived in one frame.

#ifndef SWELLGRID_WORKER_SCIENCE_MASKS_ARRIVAL_MAP_H_
#define SWELLGRID_WORKER_SCIENCE_MASKS_ARRIVAL_MAP_H_

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/image.h"

namespace swellgrid {

// Times are in periods of the usual frame rate, from the event's start. On an even clock they count frames.
class ArrivalMap {
 public:
  struct Step {
    enum class Kind {
      // The first mask's pixels arrived at some unknown time before it.
      kFirst,
      kOrdinary,
      // Wide, since for a while there were no frames, or masks were lost or held.
      kAfterAWait,
      // Far wider than those beside it, for no reason that the masks show.
      kJump,
    };

    Kind kind = Kind::kOrdinary;
    int64_t px = 0;
    // Pairs of neighbours, in a row or a column, of which one is in this step and the other in an earlier
    // one, or in a later one.
    int64_t inner_borders = 0;
    int64_t outer_borders = 0;
    // The wave crossed the step between these two times.
    double from = 0;
    double to = 0;
  };

  // In periods per pixel.
  struct Gradient {
    double x = 0;
    double y = 0;

    double length() const { return std::hypot(x, y); }
    // Rounding leaves a trace of a slope on a flat tile.
    bool flat() const { return length() < 1e-9; }
  };

  struct Crossing {
    Gradient gradient;
    double time = 0;
  };

  // `frames` has for each pixel its event frame, from 0, or -1; it must outlive the map, and is empty for an
  // event with no masks. `times` has each event frame's. `px_per_mm` sets the lengths over which the map is
  // examined, and may be a guess.
  ArrivalMap(Size size, std::span<const int32_t> frames, std::span<const double> times, double px_per_mm);

  Size size() const { return size_; }
  bool has_masks() const { return !frames_.empty(); }
  double px_per_mm() const { return px_per_mm_; }
  const int32_t* row(int y) const { return frames_.data() + static_cast<size_t>(y) * size_.width; }

  // By event frame, up to the last arrival. There are none if the wave reached no pixel.
  const std::vector<Step>& steps() const { return steps_; }
  int first_arrival() const { return first_arrival_; }
  int64_t recruited_px() const { return recruited_px_; }
  Box bounds() const { return bounds_; }
  // The side of a tile, unless steps are too wide for it.
  double usual_tile_px() const { return usual_tile_px_; }

  // How the wave crossed a pixel of a wide step, from the shortest way through it that leads from an earlier
  // step to a later one. Nothing where ground that was never reached may hide a shorter way. The
  // way goes on over ordinary steps until it is `reach_px` from the pixel, since borders lie only on whole
  // pixels.
  std::optional<Crossing> CrossingAt(int y, int x, double reach_px = 0) const;

 private:
  void CountSteps();
  void TimeSteps(std::span<const double> times);
  void ClassifySteps();

  Size size_;
  std::span<const int32_t> frames_;
  double px_per_mm_;
  std::vector<Step> steps_;
  int first_arrival_ = 0;
  int64_t recruited_px_ = 0;
  Box bounds_;
  double usual_tile_px_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_MASKS_ARRIVAL_MAP_H_
