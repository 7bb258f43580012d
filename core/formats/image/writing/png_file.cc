#include <isa-l/crc.h>

#include <algorithm>
#include <vector>

#include "core/formats/image/writing/containers.h"
#include "core/formats/zip/deflater.h"

namespace swellgrid {
namespace {

void PutBigEndian(std::string& out, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
}

}  // namespace

std::string OpenChunk(std::string& out, std::string_view type, Bytes data) {
  PutBigEndian(out, data.size());
  out += type;
  std::string end;
  PutBigEndian(
      end, crc32_gzip_refl(crc32_gzip_refl(0, AsBytes(type).data(), type.size()), data.data(), data.size()));
  return end;
}

void PutChunk(std::string& out, std::string_view type, Bytes data) {
  const std::string end = OpenChunk(out, type, data);
  out += AsText(data);
  out += end;
}

std::string PngHead(ImageShape shape) {
  std::string header;
  PutBigEndian(header, shape.format.size.width);
  PutBigEndian(header, shape.format.size.height);
  header += {static_cast<char>(8 * SizeOf(shape.format.type)), shape.channels == 3 ? '\2' : '\0', 0, 0, 0};
  std::string head = "\x89PNG\r\n\x1a\n";
  PutChunk(head, "IHDR", AsBytes(header));
  return head;
}

std::string EncodePng(ImageShape shape, const std::function<void(int y, uint8_t* row)>& fill_row) {
  constexpr uint8_t kFilterUp = 2;
  constexpr size_t kBandBytes = 120 << 10;
  const size_t row = shape.format.row_bytes() * shape.channels, height = shape.format.size.height;
  // A band at a time, which stays in cache.
  const size_t band_rows = std::min(kBandBytes / (row + 1) + 1, height);
  const Buffer filtered((row + 1) * band_rows);
  std::vector<uint8_t> rows(2 * row);
  uint8_t *here = rows.data(), *above = here + row;
  Deflater deflater(Deflater::Wrapper::kZlib);
  for (size_t y = 0; y < height; ++y) {
    std::swap(here, above);
    fill_row(static_cast<int>(y), here);
    uint8_t* out = filtered.data() + y % band_rows * (row + 1);
    *out++ = kFilterUp;
#pragma omp simd
    for (size_t x = 0; x < row; ++x) out[x] = here[x] - above[x];
    if ((y + 1) % band_rows == 0 || y + 1 == height) deflater.Append({filtered.data(), out + row});
  }

  std::string file = PngHead(shape);
  PutChunk(file, "IDAT", AsBytes(deflater.Finish()));
  PutChunk(file, "IEND", {});
  return file;
}

}  // namespace swellgrid
