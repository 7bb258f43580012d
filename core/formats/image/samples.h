// From a file's samples to a frame's pixels.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_SAMPLES_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_SAMPLES_H_

#include <cstddef>
#include <cstdint>

#include "core/base/image.h"

namespace swellgrid {

// How the samples of a run of pixels lie in memory. They are in the host's byte order.
struct SampleLayout {
  PixelType type = PixelType::kUint8;
  // In samples: from one pixel to the next, and from red to green and on to blue.
  size_t pixel_step = 1;
  ptrdiff_t channel_step = 1;
  // Whether a pixel becomes the luma of three samples, or else its first.
  bool luma = false;
};

// `samples` points at the first pixel's first, or red, sample.
void ToGrey(const SampleLayout& layout, const uint8_t* samples, size_t pixels, uint8_t* grey);

// Reverses the bytes of each sample.
void SwapBytes(size_t sample_bytes, MutableBytes samples);

// Widens samples that are packed with the highest bit first: to one byte each up to 8 bits, else to two.
void UnpackBits(const uint8_t* packed, int bits, bool is_signed, size_t count, uint8_t* samples);

// From 64-bit integers to 64-bit floats, in place. False if one is past 2^53, where floats have gaps.
bool LongIntegersToFloats(bool is_signed, MutableBytes samples);

void WidenHalfFloats(const uint8_t* halves, size_t count, uint8_t* floats);

// Pixels that are not finite become the median of those that are, or 0 if none is.
void MakeFinite(PixelType type, MutableBytes pixels);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_SAMPLES_H_
