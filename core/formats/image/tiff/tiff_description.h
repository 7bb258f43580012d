#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_DESCRIPTION_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_DESCRIPTION_H_

#include <cstdint>
#include <string_view>

namespace swellgrid {

// What a program says of a stack in a text of its first TIFF directory. A count that is not stated is 1.
struct TiffDescription {
  // `ImageJ`, `OME` or `ScanImage`; empty for any other text.
  std::string_view kind;
  // ImageJ's alone.
  int64_t images = 1;
  // tifffile's alone, if it wrote one directory for all frames: the samples in them all.
  double truncated_samples = 0;
  // OME counts the samples of a colour image among these.
  int64_t channels = 1;
  int64_t slices = 1;
};

TiffDescription ParseTiffDescription(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_DESCRIPTION_H_
