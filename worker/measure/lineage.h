// Follows the components of an event's masks from frame to frame. docs/measurements.md has the rules.

#ifndef SWELLGRID_WORKER_MEASURE_LINEAGE_H_
#define SWELLGRID_WORKER_MEASURE_LINEAGE_H_

#include <vector>

#include "core/results/measurements.h"
#include "worker/measure/shapes.h"

namespace swellgrid {

struct TrackContours {
  // One for each of the track's points.
  std::vector<ShortContour> short_contours;
  // One for each of those that is too long, in order.
  std::vector<OutlineRef> outlines;
};

struct TrackedEvent {
  Lineage lineage;
  // One for each of the lineage's tracks.
  std::vector<TrackContours> contours;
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
  void EndTrack(int track, Track::Ending how);
  void StartMerges(FrameIndex frame, const std::vector<Overlap>& overlaps);
  std::vector<Candidate> CentroidsWithin(const FrameShapes& now, int px) const;
  std::vector<Candidate> NearPairs(const FrameShapes& now) const;
  void ContinueNear(const FrameShapes& now);
  void Continue(std::vector<Candidate> candidates);
  void AddPoints(FrameIndex frame, const FrameShapes& now);

  const double px_per_mm_;
  // All that were ever born; a track's place is its id less one.
  std::vector<Track> tracks_;
  std::vector<TrackContours> contours_;
  FrameShapes before_;
  // The place of each component's track, or -1: in the frame before while the track is still to be continued,
  // and in this frame once the component has one.
  std::vector<int> waiting_;
  std::vector<int> assigned_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_MEASURE_LINEAGE_H_
