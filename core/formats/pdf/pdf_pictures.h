// Puts pictures that are already compressed into a PDF file of cairo's. Cairo takes only raw pixels, and
// deflating them with zlib takes it longer than all else in a figure.

#ifndef SWELLGRID_CORE_FORMATS_PDF_PDF_PICTURES_H_
#define SWELLGRID_CORE_FORMATS_PDF_PDF_PICTURES_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace swellgrid {

// `pdf` is of version 1.4 and has a placeholder for each of `pngs`: that of the i-th, from 1, is an image i
// pixels wide. The PNG files are 8-bit RGB, and their pixels go in as they are compressed.
absl::StatusOr<std::string> WithPictures(std::string_view pdf, std::vector<std::string> pngs);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_PDF_PDF_PICTURES_H_
