// Follows the components of an event's masks from frame to frame. docs/measurements.md has the rules.

#ifndef SWELLGRID_WORKER_MEASURE_LINEAGE_H_
#define SWELLGRID_WORKER_MEASURE_LINEAGE_H_

#include <vector>

#include "core/results/measurements.h"
#include "worker/measure/shapes.h"

namespace swellgrid {

struct TrackedShape {
  // Its place among the components of its frame.
  int component = 0;
  // Its place in TrackedEvent::outlines, or else -1 and its contour.
  int outline = -1;
  ShortContour short_contour;
};

struct TrackedEvent {
  Lineage lineage;
  // One for each point of each of the lineage's tracks.
  std::vector<std::vector<TrackedShape>> shapes;
  std::vector<OutlineRef> outlines;

  // Null if it has none.
  OutlineRef OutlineOf(const TrackedShape& shape) const {
    return shape.outline >= 0 ? outlines[shape.outline] : shape.short_contour.ToOutline();
  }
};

class Tracker {
 public:
  explicit Tracker(double px_per_mm) : px_per_mm_(px_per_mm) {}

  // Frames come in order, with none left out.
  void Add(FrameIndex frame, FrameShapes now);
  // Drops the noise and finds the roots. The points have no speeds yet.
  TrackedEvent Finish() &&;

 private:
  struct Candidate;

  int StartTrack();
  void StartMerges(FrameIndex frame, const std::vector<Overlap>& overlaps);
  std::vector<Candidate> NearPairs(const FrameShapes& now, double px) const;
  void ContinueNear(const FrameShapes& now);
  void Continue(std::vector<Candidate> candidates);

  const double px_per_mm_;
  // All that were ever born; a track's place is its id less one.
  std::vector<Track> tracks_;
  std::vector<std::vector<TrackedShape>> shapes_;
  std::vector<OutlineRef> outlines_;
  FrameShapes before_;
  // The place of each component's track, or -1: in the frame before while the track is still to be continued,
  // and in this frame once the component has one.
  std::vector<int> waiting_;
  std::vector<int> assigned_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_LINEAGE_H_
