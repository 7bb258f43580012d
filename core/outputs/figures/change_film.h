// An event's film as images of ΔI/I₀, from its baseline through the wave's recovery.

#ifndef SWELLGRID_CORE_OUTPUTS_FIGURES_CHANGE_FILM_H_
#define SWELLGRID_CORE_OUTPUTS_FIGURES_CHANGE_FILM_H_

#include <span>
#include <string>
#include <vector>

#include "core/draw/axes.h"
#include "core/draw/canvas.h"
#include "core/outputs/event/event_writer.h"
#include "core/outputs/figures/area_means.h"
#include "core/outputs/writers.h"
#include "core/results/regions.h"

namespace swellgrid {

// A float for each pixel, row after row.
struct FloatImage {
  Size size;
  std::vector<float> values;

  float at(int y, int x) const { return values[static_cast<size_t>(y) * size.width + x]; }
};

// `size`, enlarged or reduced to fit `room` without a change of shape.
Size FittedInto(Size size, Size room);

// The frames are reduced to at most 720 pixels a side and lightly smoothed, for looking at. No measurement is
// made from them. It may be shared between threads.
class ChangeFilm {
 public:
  // Reads the baseline and a few other frames. `writing` must outlive it.
  static absl::StatusOr<ChangeFilm> Open(const EventWriting& writing);

  const Event& event() const { return results_->event; }
  // Of the frames as recorded.
  Size frame_size() const { return film_->format().size; }
  // The frames that the wave crosses: from its first arrival to its last. With no wave, the event's.
  FrameRange crossing() const { return crossing_; }

  // From the start of the crossing: seconds, or frames without a frame rate.
  double TimeOf(FrameIndex frame) const;
  std::string TimeLabel() const;
  // Such as `−4 s` or `frame 12`.
  std::string TimeText(FrameIndex frame) const;
  // The times of the first and the last frame that are shown.
  AxisRange times() const { return {TimeOf(frames_.front()), TimeOf(frames_.back())}; }
  // The frame that is nearest to a time.
  FrameIndex FrameAt(double time) const;
  // The frames at evenly spaced times over times(): one for each frame period, but no more than `most`. Where
  // the film has fewer, some come more than once.
  std::vector<FrameIndex> EvenFrames(int most) const;

  // NaN where the baseline is too dark to divide by.
  absl::StatusOr<FloatImage> Change(FrameIndex frame) const { return Change(frame, whole_); }
  // Quicker, and right only within `reach` pixels of the reduced frame from the places that `part` was made
  // for.
  absl::StatusOr<FloatImage> Change(FrameIndex frame, std::span<const PixelRun> part) const;
  // The places are in the frame as recorded.
  std::vector<PixelRun> PartAround(std::span<const LineStop> places, int reach) const;
  // In percent, the same for all frames.
  ColourScale colour_scale() const;
  Canvas Coloured(const FloatImage& change) const;

 private:
  explicit ChangeFilm(const EventWriting& writing);

  absl::StatusOr<FloatImage> Reduced(FrameIndex frame, std::span<const PixelRun> part) const;
  absl::Status MeasureBaseline(std::vector<FrameIndex> frames);
  absl::Status MeasureRange();

  const EventFilm* film_;
  const EventResults* results_;
  AreaMeans means_;
  // All pixels of a reduced frame.
  std::vector<PixelRun> whole_;
  FrameRange crossing_;
  // Those that are shown, ascending.
  std::vector<FrameIndex> frames_;
  FloatImage baseline_;
  double range_pct_ = 1;
  // Evenly over the colour scale.
  std::vector<Colour> palette_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_FIGURES_CHANGE_FILM_H_
