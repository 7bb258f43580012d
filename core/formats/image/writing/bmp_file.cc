#include <algorithm>

#include "core/formats/image/writing/containers.h"

namespace swellgrid {

std::string EncodeBmp(ImageShape shape, const uint8_t* pixels) {
  const auto [height, width] = shape.format.size;
  const uint32_t row = width * shape.channels, stride = (row + 3) / 4 * 4,
                 colours = shape.channels == 1 ? 256 : 0;
  const uint32_t rows_at = 54 + 4 * colours, rows_size = stride * height,
                 planes_and_depth = 1 | shape.channels << 19;
  std::string file = "BM";
  for (const uint32_t field :
       {rows_at + rows_size, 0U, rows_at, 40U, static_cast<uint32_t>(width), static_cast<uint32_t>(height),
        planes_and_depth, 0U, rows_size, 0U, 0U, colours, 0U}) {
    PutLittleEndian(file, field, 4);
  }
  for (uint32_t grey = 0; grey < colours; ++grey) PutLittleEndian(file, grey * 0x010101, 4);
  file.resize(rows_at + rows_size);
  for (int y = 0; y < height; ++y) {
    char* out = &file[rows_at + static_cast<size_t>(height - 1 - y) * stride];
    std::copy_n(pixels + static_cast<size_t>(y) * row, row, out);
    for (uint32_t x = 0; shape.channels == 3 && x < row; x += 3) std::swap(out[x], out[x + 2]);
  }
  return file;
}

}  // namespace swellgrid
