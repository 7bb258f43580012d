#include "core/formats/image/palette.h"

#include <algorithm>

#include "core/formats/image/samples.h"

namespace swellgrid {

Palette::Palette(Bytes colours, bool first_channel) : count_(std::min<size_t>(colours.size() / 3, 256)) {
  ToGrey({.pixel_step = 3, .luma = !first_channel}, colours.data(), count_, greys_.data());
}

absl::Status Palette::Apply(MutableBytes pixels) const {
  if (count_ < greys_.size() && *std::max_element(pixels.begin(), pixels.end()) >= count_) {
    return BadInput("the image is damaged: a pixel's colour is not in its palette");
  }
  for (uint8_t& pixel : pixels) pixel = greys_[pixel];
  return absl::OkStatus();
}

}  // namespace swellgrid
