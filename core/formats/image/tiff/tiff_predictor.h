#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_PREDICTOR_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_PREDICTOR_H_

#include "core/formats/image/tiff/tiff_file.h"

namespace swellgrid {

// Turns whole rows of a chunk, as they decompress, into samples in the host's byte order.
void UndoByteOrderAndPredictor(const TiffPage& page, MutableBytes rows);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_PREDICTOR_H_
