#ifndef SWELLGRID_CORE_STACK_TIFF_TAG_H_
#define SWELLGRID_CORE_STACK_TIFF_TAG_H_

#include <cstdint>
#include <optional>

#include "core/stack/source.h"

namespace swellgrid {

// One whole-number tag from the TIFF directory at `directory`, or from the first if that is 0. It serves
// where libtiff cannot: in EXIF blocks, and for a tag that libtiff drops.
std::optional<int> ShortTag(Source& source, uint64_t directory, uint16_t tag);

// Whether the chain of directories goes on past `count`. It is many times as quick as reading them.
bool HasMoreDirectoriesThan(Source& source, int count);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIFF_TAG_H_
