#ifndef SWELLGRID_CORE_STACK_TIFF_DESCRIPTION_H_
#define SWELLGRID_CORE_STACK_TIFF_DESCRIPTION_H_

#include <cstdint>
#include <string_view>

namespace swellgrid {

// What ImageJ and OME say of a stack in its first TIFF description. A count that is not stated is 1.
struct TiffDescription {
  // ImageJ's alone.
  int64_t images = 1;
  // OME counts the samples of a colour image among these.
  int64_t channels = 1;
  int64_t slices = 1;
  bool is_ome = false;
};

TiffDescription ParseTiffDescription(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIFF_DESCRIPTION_H_
