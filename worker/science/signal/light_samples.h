// The light of small patches on a grid, frame by frame. Where the wave went is known only once all masks are
// read, so the whole ROI is sampled while each frame is at hand.

#ifndef SWELLGRID_WORKER_SCIENCE_SIGNAL_LIGHT_SAMPLES_H_
#define SWELLGRID_WORKER_SCIENCE_SIGNAL_LIGHT_SAMPLES_H_

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/base/frame_index.h"
#include "core/base/image.h"
#include "core/stack/scratch_file.h"

namespace swellgrid {

// A few thousand squares on a grid. `px_per_mm` may be a guess.
std::vector<Box> PatchesOver(Box within, double px_per_mm);

struct FrameLight {
  // Of each patch; or empty, and where they are in the scratch file. LightSamples::MeansOf gives them.
  std::vector<float> means;
  uint64_t offset = 0;
  // The mean of those, and the greatest of them and zero.
  double level = 0;
  float brightest = 0;
};

class LightSamples {
 public:
  // `patches` are squares of one size, and no larger than PatchesOver makes them. Means beyond the first
  // `memory_bytes` go to $TMPDIR if it takes them, so that a long event needs no more memory than a short
  // one.
  explicit LightSamples(std::vector<Box> patches, size_t memory_bytes = 6 << 20)
      : patches_(std::move(patches)), memory_bytes_(memory_bytes) {}

  // Frames may be added from several threads at once, in any order.
  void Add(FrameIndex frame, FrameView pixels);

  const std::vector<Box>& patches() const { return patches_; }
  // Those that were added.
  const std::map<FrameIndex, FrameLight>& frames() const { return frames_; }
  // Fills `means`, one for each patch, from one of `frames()`.
  absl::Status MeansOf(const FrameLight& light, std::span<float> means) const;

 private:
  void MoveToScratch(FrameLight& light);

  std::vector<Box> patches_;
  size_t memory_bytes_;
  std::mutex mutex_;
  std::optional<absl::StatusOr<ScratchFile>> scratch_;
  std::map<FrameIndex, FrameLight> frames_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SIGNAL_LIGHT_SAMPLES_H_
