// What ImageWriter needs of each format.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_WRITING_CONTAINERS_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_WRITING_CONTAINERS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/formats/image/writing/image_file.h"

namespace swellgrid {

// The signature and the header chunk.
std::string PngHead(ImageShape shape);
// Adds what stands before a PNG chunk's data, and returns what stands after it.
std::string OpenChunk(std::string& out, std::string_view type, Bytes data);
void PutChunk(std::string& out, std::string_view type, Bytes data);

// All of an uncompressed TIFF file but its pixels, which follow.
std::string PlainTiffHead(ImageShape shape);

// Grey frames get a palette, so that they read back as one channel.
std::string EncodeBmp(ImageShape shape, const uint8_t* pixels);

inline void PutLittleEndian(std::string& out, uint32_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_WRITING_CONTAINERS_H_
