// The chunks of a PNG file: all of it but the meaning of its pixels.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_PNG_PNG_CHUNKS_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_PNG_PNG_CHUNKS_H_

#include <string>
#include <string_view>

#include "core/base/image.h"
#include "core/formats/image/source.h"

namespace swellgrid {

struct PngHeader {
  FrameFormat format;
  int bits = 8;
  int samples = 1;
  bool has_palette = false;
  bool interlaced = false;
};

absl::StatusOr<PngHeader> ReadPngHeader(Source& source);

// What the chunks beside the pixels say.
struct PngNotes {
  int orientation = 1;
  // Of an animated file.
  uint32_t frames = 1;
  // Red, green and blue of each colour.
  std::string palette;
};

// Also refuses a file that is cut short.
absl::StatusOr<PngNotes> ReadPngNotes(Source& source);

// Checks the CRCs of the chunks that decide the pixels, and moves the pieces of the zlib stream together at
// the start of `file`.
absl::StatusOr<Bytes> JoinPngPixels(MutableBytes file);

absl::Status DamagedPng(std::string_view how);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_PNG_PNG_CHUNKS_H_
