#ifndef SWELLGRID_CORE_FORMATS_IMAGE_PNG_PNG_UNFILTER_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_PNG_PNG_UNFILTER_H_

#include <cstddef>
#include <cstdint>

namespace swellgrid {

inline constexpr int kUnfilterRows = 16;
// Bytes that must exist before and after each row that is passed to UnfilterRows.
inline constexpr size_t kUnfilterMargin = 64;

// Undoes PNG's filters on up to kUnfilterRows rows at once, and returns false if one has an unknown filter.
//
// Each row of `filtered` is a filter byte and then `row_bytes` bytes. The rows of `plain` are `stride` apart;
// the one before the first holds the image's previous row, or zeros. All kUnfilterRows are written, margins
// too. `pixel_bytes` is 1, 2, 3, 4, 6 or 8.
bool UnfilterRows(const uint8_t* filtered, int rows, size_t row_bytes, int pixel_bytes, uint8_t* plain,
                  size_t stride);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_PNG_PNG_UNFILTER_H_
