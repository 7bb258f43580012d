#ifndef SWELLGRID_CORE_FORMATS_IMAGE_PALETTE_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_PALETTE_H_

#include <array>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/base/status.h"

namespace swellgrid {

// The greys of a PNG's or a BMP's colours.
class Palette {
 public:
  // `colours` holds red, green and blue of each. Those past the 256th are left out.
  Palette(Bytes colours, bool first_channel);

  // Replaces indices with their greys. Refuses one that has no colour.
  absl::Status Apply(MutableBytes pixels) const;

 private:
  size_t count_;
  std::array<uint8_t, 256> greys_{};
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_PALETTE_H_
