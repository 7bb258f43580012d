#include "worker/science/signal/light_samples.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/results/thresholds.h"

namespace swellgrid {
namespace {

constexpr int kMostSidePx = 8;

// With the side known to the compiler, which unrolls the loops over so few pixels.
template <typename Pixel, int kSide = 1>
FrameLight MeasurePatches(FrameView pixels, std::span<const Box> patches) {
  if constexpr (kSide < kMostSidePx) {
    if (!patches.empty() && patches[0].width > kSide)
      return MeasurePatches<Pixel, kSide + 1>(pixels, patches);
  }
  // A few of its rows tell as much as all.
  constexpr int kRows = std::min(kSide, 4);
  FrameLight light{.means = std::vector<float>(patches.size())};
  double total = 0;
  float brightest = 0;
  for (size_t at = 0; at < patches.size(); ++at) {
    std::conditional_t<std::is_integral_v<Pixel>, int64_t, double> sum = 0;
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i) {
      const Pixel* row = pixels.row<Pixel>(patches[at].y + (2 * i + 1) * kSide / (2 * kRows)) + patches[at].x;
#pragma GCC unroll 8
      for (int x = 0; x < kSide; ++x) sum += row[x];
    }
    const float mean = light.means[at] = static_cast<float>(static_cast<double>(sum) / (kRows * kSide));
    total += mean;
    brightest = std::max(brightest, mean);
  }
  light.level = total / std::max<size_t>(patches.size(), 1);
  light.brightest = brightest;
  return light;
}

MutableBytes BytesOfMeans(std::span<float> means) {
  return {reinterpret_cast<uint8_t*>(means.data()), means.size_bytes()};
}

}  // namespace

std::vector<Box> PatchesOver(Box within, double px_per_mm) {
  constexpr double kMostPatches = 4096;
  const int side = std::min(
      {static_cast<int>(std::lround(std::clamp<double>(kSignalPatchMm * px_per_mm, 1.0, kMostSidePx))),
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
  FrameLight light;
  WithPixelType(pixels.format.type,
                [&](auto zero) { light = MeasurePatches<decltype(zero)>(pixels, patches_); });
  const std::scoped_lock lock(mutex_);
  if (frames_.size() * patches_.size() * sizeof(float) > memory_bytes_) MoveToScratch(light);
  frames_[frame] = std::move(light);
}

void LightSamples::MoveToScratch(FrameLight& light) {
  if (!scratch_) scratch_ = ScratchFile::Create();
  if (!scratch_->ok()) return;
  ScratchFile& file = **scratch_;
  light.offset = file.size();
  if (file.Append(BytesOfMeans(light.means)).ok()) light.means = std::vector<float>();
}

absl::Status LightSamples::MeansOf(const FrameLight& light, std::span<float> means) const {
  if (scratch_ && light.means.size() < means.size())
    return (*scratch_)->ReadAt(light.offset, BytesOfMeans(means));
  std::copy(light.means.begin(), light.means.end(), means.begin());
  return absl::OkStatus();
}

}  // namespace swellgrid
