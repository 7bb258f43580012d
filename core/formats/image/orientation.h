// Orientations as TIFF and EXIF number them, from 1 to 8. Any other number means upright.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_ORIENTATION_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_ORIENTATION_H_

#include <string_view>

#include "core/base/image.h"

namespace swellgrid {

inline bool IsUpright(int orientation) { return orientation < 2 || orientation > 8; }

FrameFormat Upright(FrameFormat stored, int orientation);

// `into` must not overlap `stored`.
void TurnUpright(FrameView stored, int orientation, MutableBytes into);

inline constexpr std::string_view kExifSignature("Exif\0\0", 6);

// The orientation in an EXIF block, with or without its signature; 1 if it has none that can be read.
int ExifOrientation(Bytes exif);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_ORIENTATION_H_
