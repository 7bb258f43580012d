#include "worker/science/small_frames.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/draw/canvas.h"
#include "core/formats/image/writing/image_file.h"

namespace swellgrid {
namespace {

// With these a slider takes about 60 kB of the report.
constexpr int kFrames = 12;
constexpr int kLongestSidePx = 288;
constexpr int kJpegQuality = 60;

constexpr Colour kTint = 0x00FFFF;

// For each pixel of a reduced side, two places in the frame's: a quarter and three quarters of the way
// through it.
std::vector<std::array<int, 2>> SamplesAlong(int side, double zoom) {
  std::vector<std::array<int, 2>> samples(std::max<int>(std::lround(side * zoom), 1));
  const double step = static_cast<double>(side) / samples.size();
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] = {static_cast<int>((i + 0.25) * step), static_cast<int>((i + 0.75) * step)};
  return samples;
}

// Red, green, blue and a spare byte, for each grey level outside the mask and then inside it.
using Palette = std::array<std::array<std::array<uint8_t, 4>, 256>, 2>;

Palette MakePalette() {
  Palette palette{};
  for (int level = 0; level < 256; ++level) {
    const Colour tinted = Mixed(Grey(level), kTint, 0.3);
    for (int channel = 0; channel < 3; ++channel) {
      palette[0][level][channel] = level;
      palette[1][level][channel] = tinted >> (16 - 8 * channel);
    }
  }
  return palette;
}

}  // namespace

SmallFrames::SmallFrames(FrameRange frames) {
  const int count = std::min(frames.size(), kFrames);
  for (int i = 0; i < count; ++i)
    frames_.push_back({frames.first + i * (frames.size() - 1) / std::max(count - 1, 1)});
}

size_t SmallFrames::PlaceOf(FrameIndex frame) const {
  return std::find_if(frames_.begin(), frames_.end(),
                      [frame](const SmallFrame& small) { return small.frame == frame; }) -
         frames_.begin();
}

bool SmallFrames::Wants(FrameIndex frame) const { return PlaceOf(frame) < frames_.size(); }

absl::Status SmallFrames::Add(FrameIndex frame, FrameView grey, const BitMask& mask) {
  const Size whole = grey.format.size;
  const double zoom =
      std::min(1.0, static_cast<double>(kLongestSidePx) / std::max(whole.height, whole.width));
  const auto rows = SamplesAlong(whole.height, zoom), columns = SamplesAlong(whole.width, zoom);
  const Size size(rows.size(), columns.size());
  static const Palette palette = MakePalette();
  const Buffer rgb(3 * size.pixels());
  uint8_t* out = rgb.data();
  std::vector<uint8_t> masked(whole.width);
  for (const auto [top, bottom] : rows) {
    const uint8_t *upper = grey.row<uint8_t>(top), *lower = grey.row<uint8_t>(bottom);
    mask.UnpackRow(top, 1, masked.data());
    const uint8_t* is_masked = masked.data();
    for (const auto [left, right] : columns) {
      // The mean of four tames the camera's noise, which JPEG would spend its bytes on.
      const int level = (upper[left] + upper[right] + lower[left] + lower[right] + 2) / 4;
      // The fourth byte is overwritten, or falls into the buffer's slack.
      std::memcpy(out, palette[is_masked[left]][level].data(), 4);
      out += 3;
    }
  }
  SG_ASSIGN_OR_RETURN(frames_[PlaceOf(frame)].jpeg,
                      EncodeJpeg({.format = {size}, .channels = 3}, rgb.data(), kJpegQuality));
  return absl::OkStatus();
}

std::vector<SmallFrame> SmallFrames::Take() {
  std::erase_if(frames_, [](const SmallFrame& small) { return small.jpeg.empty(); });
  return std::move(frames_);
}

}  // namespace swellgrid
