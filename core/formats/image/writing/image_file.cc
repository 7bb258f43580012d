#include "core/formats/image/writing/image_file.h"

#include <isa-l/crc.h>
#include <turbojpeg.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "core/formats/zip/deflater.h"

namespace swellgrid {
namespace {

void PutBigEndian(std::string& out, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
}

void PutLittleEndian(std::string& out, uint32_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
}

// Adds what stands before a PNG chunk's data, and returns what stands after it.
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

constexpr int kFrameJpegQuality = 95;

enum class TiffCompression { kNone = 1, kDeflate = 8, kPackBits = 32773 };

// All of a TIFF file but its one strip, which follows.
std::string TiffHead(ImageShape shape, TiffCompression compression, size_t strip_bytes,
                     std::string_view description = {}, double px_per_unit = 1) {
  constexpr int kText = 2, kShort = 3, kLong = 4, kRational = 5, kMostTags = 14;
  constexpr uint32_t kResolutionAt = 8 + 2 + 12 * kMostTags + 4, kDepthsAt = kResolutionAt + 8,
                     kDescriptionAt = kDepthsAt + 6;
  const uint32_t strip_at = (kDescriptionAt + description.size()) / 16 * 16 + 16;
  const uint32_t depth = 8 * SizeOf(shape.format.type), channels = shape.channels;
  const uint32_t sample_format = WithPixelType(shape.format.type, []<typename T>(T) {
    return std::is_floating_point_v<T> ? 3 : (std::is_signed_v<T> ? 2 : 1);
  });
  std::string head("II*\0\x08\0\0\0", 8);
  const auto tag = [&head](uint32_t id, uint32_t type, uint32_t count, uint32_t value) {
    PutLittleEndian(head, id | type << 16, 4);
    PutLittleEndian(head, count, 4);
    PutLittleEndian(head, value, 4);
  };
  PutLittleEndian(head, description.empty() ? kMostTags - 1 : kMostTags, 2);
  tag(256, kLong, 1, shape.format.size.width);
  tag(257, kLong, 1, shape.format.size.height);
  tag(258, kShort, channels, channels == 1 ? depth : kDepthsAt);
  tag(259, kShort, 1, static_cast<uint32_t>(compression));
  tag(262, kShort, 1, channels == 1 ? 1 : 2);  // Black is zero, or RGB.
  if (!description.empty()) tag(270, kText, description.size() + 1, kDescriptionAt);
  tag(273, kLong, 1, strip_at);
  tag(277, kShort, 1, channels);
  tag(278, kLong, 1, shape.format.size.height);  // Rows in the strip.
  tag(279, kLong, 1, strip_bytes);
  tag(282, kRational, 1, kResolutionAt);
  tag(283, kRational, 1, kResolutionAt);
  tag(296, kShort, 1, 1);  // The resolution has no unit.
  tag(339, kShort, 1, sample_format);
  head.resize(kResolutionAt);  // No next page.
  const double denominator = px_per_unit == 1 ? 1 : std::clamp(std::floor(1e9 / px_per_unit), 1.0, 1e9);
  PutLittleEndian(head, std::lround(std::min(px_per_unit * denominator, 1e9)), 4);
  PutLittleEndian(head, std::lround(denominator), 4);
  for (int channel = 0; channel < 3; ++channel) PutLittleEndian(head, depth, 2);
  head += description;
  head.resize(strip_at);
  return head;
}

// Grey frames get a palette, so that they read back as one channel.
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

void PutPackedRun(std::string& out, int length, char value) {
  for (; length > 0; length -= 128) {
    out += static_cast<char>(1 - std::min(length, 128));
    out += value;
  }
}

}  // namespace

ImageWriter::ImageWriter(OutputFile& file, ImageFormat format, ImageShape shape)
    : file_(file), format_(format), shape_(shape) {
  if (format == ImageFormat::kPng) pending_ = PngHead(shape);
  if (format == ImageFormat::kTiff) {
    pending_ = TiffHead(shape, TiffCompression::kNone, shape.bytes());
    file.Expect(pending_.size() + shape.bytes());
  }
}

absl::Status ImageWriter::Append(Bytes piece) {
  if (format_ == ImageFormat::kJpeg || format_ == ImageFormat::kBmp) {
    pending_.reserve(shape_.bytes());
    pending_ += AsText(piece);
    return absl::OkStatus();
  }
  std::string after = format_ == ImageFormat::kPng ? OpenChunk(pending_, "IDAT", piece) : "";
  SG_RETURN_IF_ERROR(file_.Append(AsBytes(std::exchange(pending_, std::move(after)))));
  return file_.Append(piece);
}

absl::Status ImageWriter::Finish() {
  if (format_ == ImageFormat::kPng) PutChunk(pending_, "IEND", {});
  if (format_ == ImageFormat::kBmp) pending_ = EncodeBmp(shape_, AsBytes(pending_).data());
  if (format_ == ImageFormat::kJpeg) {
    SG_ASSIGN_OR_RETURN(pending_, EncodeJpeg(shape_, AsBytes(pending_).data(), kFrameJpegQuality));
  }
  SG_RETURN_IF_ERROR(file_.Append(AsBytes(pending_)));
  return file_.Close();
}

std::string EncodePng(ImageShape shape, const uint8_t* pixels) {
  constexpr uint8_t kFilterUp = 2;
  constexpr size_t kBandBytes = 120 << 10;
  const size_t row = shape.format.row_bytes() * shape.channels, height = shape.format.size.height;
  // A band at a time, which stays in cache.
  const size_t band_rows = std::min(kBandBytes / (row + 1) + 1, height);
  const Buffer filtered((row + 1) * band_rows);
  const std::vector<uint8_t> zeros(row);
  Deflater deflater(Deflater::Wrapper::kZlib);
  for (size_t y = 0; y < height; ++y) {
    const uint8_t *here = pixels + y * row, *above = y > 0 ? here - row : zeros.data();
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

std::string EncodeMaskTiff(const BitMask& mask, Box crop) {
  const std::vector<PixelRun> runs = mask.Runs();
  auto run = std::find_if(runs.begin(), runs.end(), [&](const PixelRun& r) { return r.y >= crop.y; });
  const int right = crop.x + crop.width;
  std::string strip;
  for (int y = crop.y; y < crop.y + crop.height; ++y) {
    int x = crop.x;
    for (; run != runs.end() && run->y == y; ++run) {
      const int begin = std::clamp<int>(run->begin, x, right), end = std::clamp<int>(run->end, x, right);
      PutPackedRun(strip, begin - x, '\0');
      PutPackedRun(strip, end - begin, '\xff');
      x = end;
    }
    PutPackedRun(strip, right - x, '\0');
  }
  return TiffHead({{{crop.height, crop.width}}}, TiffCompression::kPackBits, strip.size()) + strip;
}

absl::StatusOr<std::string> EncodeJpeg(ImageShape shape, const uint8_t* pixels, int quality) {
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  const auto [height, width] = shape.format.size;
  const int subsampling = shape.channels == 3 ? TJSAMP_420 : TJSAMP_GRAY;
  Buffer file(tjBufSize(width, height, subsampling));
  uint8_t* start = file.data();
  unsigned long size = file.size();
  if (tjCompress2(encoder.get(), pixels, width, 0, height, shape.channels == 3 ? TJPF_RGB : TJPF_GRAY, &start,
                  &size, subsampling, quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0) {
    return absl::InternalError(fmt::format("cannot encode JPEG: {}", tjGetErrorStr2(encoder.get())));
  }
  return std::string(AsText({start, size}));
}

std::string EncodeMapTiff(Size size, std::string_view deflated, std::optional<double> px_per_mm,
                          double highest) {
  // ImageJ takes the resolution's unit and the range to display from here.
  const std::string description =
      fmt::format("ImageJ=1.11a\n{}min=0\nmax={}\n", px_per_mm ? "unit=mm\n" : "", highest);
  return TiffHead({{size, PixelType::kFloat32}}, TiffCompression::kDeflate, deflated.size(), description,
                  px_per_mm.value_or(1))
      .append(deflated);
}

}  // namespace swellgrid
