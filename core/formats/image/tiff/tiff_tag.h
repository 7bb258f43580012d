#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_TAG_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_TAG_H_

#include <cstdint>
#include <optional>

#include "core/formats/image/source.h"

namespace swellgrid {

// One whole-number tag from the TIFF directory at `directory`, or from the first if that is 0. It serves
// where libtiff cannot: in EXIF blocks, and for a tag that libtiff drops.
std::optional<uint32_t> ShortTag(Source& source, uint64_t directory, uint16_t tag);

uint64_t FirstDirectory(Source& source);

// If `bytes`, read from `offset`, are the entries of `directory`, makes each private tag in them one of no
// values.
void HidePrivateTags(Source& source, uint64_t directory, uint64_t offset, MutableBytes bytes);

// Whether the chain of directories goes on past `count`. It is many times as quick as reading them.
bool HasMoreDirectoriesThan(Source& source, int count);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_TAG_H_
