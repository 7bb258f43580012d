// The markers before a JPEG's pixels. TurboJPEG would need the whole file for this, and does not show EXIF.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_JPEG_HEADER_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_JPEG_HEADER_H_

#include <cstdint>

#include "core/base/image.h"
#include "core/formats/image/source.h"

namespace swellgrid {

struct JpegHeader {
  // As stated, so it may be past the limit.
  Size size;
  int components = 0;
  // The first component's samples to each of the most sparse one's.
  int sampling_across = 1;
  int sampling_down = 1;
  // If so, its colours are YCbCr.
  bool is_jfif = false;
  int orientation = 1;
  uint64_t scan_offset = 0;
};

// Of the JPEG that starts at `start`. Refuses the kinds that libjpeg-turbo cannot decode.
absl::StatusOr<JpegHeader> ReadJpegHeader(Source& source, uint64_t start);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_JPEG_HEADER_H_
