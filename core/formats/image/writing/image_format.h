#ifndef SWELLGRID_CORE_FORMATS_IMAGE_WRITING_IMAGE_FORMAT_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_WRITING_IMAGE_FORMAT_H_

namespace swellgrid {

enum class ImageFormat { kPng, kTiff, kJpeg, kBmp };

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_WRITING_IMAGE_FORMAT_H_
