// The light of small patches on a grid, frame by frame. Where the wave went is known only once all masks are
// read, so the whole ROI is sampled while each frame is at hand.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_LIGHT_SAMPLES_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_LIGHT_SAMPLES_H_

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "core/base/frame_index.h"
#include "core/base/image.h"

namespace swellgrid {

// A few thousand squares on a grid. `px_per_mm` may be a guess.
std::vector<Box> PatchesOver(Box within, double px_per_mm);

struct FrameLight {
  // Of each patch.
  std::vector<float> means;
  // The mean of those, and the greatest of them and zero.
  double level = 0;
  float brightest = 0;
};

class LightSamples {
 public:
  // `patches` are squares of one size, and no larger than PatchesOver makes them.
  explicit LightSamples(std::vector<Box> patches) : patches_(std::move(patches)) {}

  // Frames may be added from several threads at once, in any order.
  void Add(FrameIndex frame, FrameView pixels);

  const std::vector<Box>& patches() const { return patches_; }
  // Those that were added.
  const std::map<FrameIndex, FrameLight>& frames() const { return frames_; }

 private:
  std::vector<Box> patches_;
  std::mutex mutex_;
  std::map<FrameIndex, FrameLight> frames_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_LIGHT_SAMPLES_H_
