#include "worker/science/signal/light_samples.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

template <typename Pixel>
float PatchMean(FrameView pixels, Box patch) {
  // A few of its rows tell as much as all.
  constexpr int kMostRows = 4;
  std::conditional_t<std::is_integral_v<Pixel>, int64_t, double> sum = 0;
  const int rows = std::min(patch.height, kMostRows);
  for (int i = 0; i < rows; ++i) {
    const Pixel* row = pixels.row<Pixel>(patch.y + (2 * i + 1) * patch.height / (2 * rows)) + patch.x;
    for (int x = 0; x < patch.width; ++x) sum += row[x];
  }
  return static_cast<float>(static_cast<double>(sum) / (rows * patch.width));
}

}  // namespace

std::vector<Box> PatchesOver(Box within, double px_per_mm) {
  constexpr double kMostPatches = 4096, kMostSidePx = 8;
  const int side =
      std::min({static_cast<int>(std::lround(std::clamp(kSignalPatchMm * px_per_mm, 1.0, kMostSidePx))),
                within.width, within.height});
  const int spacing = std::max<int>(
      {side, 1, static_cast<int>(std::ceil(std::sqrt(within.width / kMostPatches * within.height)))});
  std::vector<Box> patches;
  for (int y = (within.height - side) % spacing / 2; side > 0 && y + side <= within.height; y += spacing) {
    for (int x = (within.width - side) % spacing / 2; x + side <= within.width; x += spacing)
      patches.push_back({within.x + x, within.y + y, side, side});
  }
  return patches;
}

void LightSamples::Add(FrameIndex frame, FrameView pixels) {
  std::vector<float> means(patches_.size());
  WithPixelType(pixels.format.type, [&](auto zero) {
    for (size_t i = 0; i < means.size(); ++i) means[i] = PatchMean<decltype(zero)>(pixels, patches_[i]);
  });
  const std::scoped_lock lock(mutex_);
  frames_[frame] = std::move(means);
}

}  // namespace swellgrid
