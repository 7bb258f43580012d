// The fast PNG encoder, for a camera's frame that has been tinted or drawn on.

#ifndef SWELLGRID_KERNELS_CPU_COLOUR_PNG_H_
#define SWELLGRID_KERNELS_CPU_COLOUR_PNG_H_

#include "kernels/backend.h"

namespace swellgrid::cpu {

// `pixels` are 0xRRGGBB, row after row. `sink` gets the zlib stream of an RGB file.
absl::Status EncodeColourPng(const uint32_t* pixels, Size size, const PictureSink& sink);

}  // namespace swellgrid::cpu

#endif  // SWELLGRID_KERNELS_CPU_COLOUR_PNG_H_
