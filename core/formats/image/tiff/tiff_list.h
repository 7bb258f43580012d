#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_LIST_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_LIST_H_

#include "core/formats/image/decoder.h"

namespace swellgrid {

// As ListFrames, for a TIFF file that it refuses as cut short: the pages that are whole.
absl::StatusOr<Listing> ListWholeTiffPages(Source& source, bool first_channel);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_LIST_H_
