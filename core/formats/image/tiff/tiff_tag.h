#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_TAG_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_TAG_H_

#include <cstdint>
#include <optional>
#include <string>

#include "core/formats/image/source.h"

namespace swellgrid {

// One whole-number tag from the TIFF directory at `directory`, or from the first if that is 0. It serves
// where libtiff cannot: in EXIF blocks, and for a tag that libtiff drops.
std::optional<uint32_t> ShortTag(Source& source, uint64_t directory, uint16_t tag);

uint64_t FirstDirectory(Source& source);
// Zero after the last.
uint64_t DirectoryAfter(Source& source, uint64_t directory);

// A directory's contents, in a form that is only for comparing it with another's.
struct DirectoryContents {
  // Each tag with its values, wherever those lie, and the strips' offsets counted from the first. Tags that
  // name, date or number the page are left out.
  std::string tags;
  uint64_t first_strip = 0;
};

// `pixels_only` leaves out the description and the private tags too. Nothing for a directory that is damaged,
// has tiles, or has a long value.
std::optional<DirectoryContents> ContentsOfDirectory(Source& source, uint64_t directory, bool pixels_only);

// If `bytes`, read from `offset`, are the entries of `directory`, makes each private tag in them one of no
// values.
void HidePrivateTags(Source& source, uint64_t directory, uint64_t offset, MutableBytes bytes);

// Whether the chain of directories goes on past `count`. It is many times as quick as reading them.
bool HasMoreDirectoriesThan(Source& source, int count);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_TAG_H_
