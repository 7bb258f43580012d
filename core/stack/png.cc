// Ordinary PNG is inflated by libdeflate and unfiltered here, which takes under half of libspng's time.
// Interlaced images, palettes and depths under 8 bits go to libspng.

#include <libdeflate.h>
#include <spng.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/stack/formats.h"
#include "core/stack/orientation.h"
#include "core/stack/png_unfilter.h"
#include "core/stack/samples.h"

namespace swellgrid {
namespace {

constexpr size_t kSignatureBytes = 8;
// Its length, type and CRC.
constexpr size_t kChunkOverhead = 12;
constexpr size_t kHeaderBytes = 13;

uint32_t WordAt(Bytes bytes, size_t offset) { return NumberIn(bytes.subspan(offset, 4), ByteOrder::kBig); }

absl::Status Damaged(std::string_view how) { return BadInput("the PNG is damaged: {}", how); }

struct Header {
  FrameFormat format;
  int bits = 8;
  int colour_type = SPNG_COLOR_TYPE_GRAYSCALE;
  int samples = 1;
  bool interlaced = false;

  bool has_palette() const { return colour_type == SPNG_COLOR_TYPE_INDEXED; }
  size_t row_bytes() const { return (static_cast<size_t>(format.size.width) * samples * bits + 7) / 8; }
  SampleLayout Layout(bool first_channel) const {
    return {.type = format.type,
            .pixel_step = static_cast<size_t>(samples),
            .luma = samples >= 3 && !first_channel};
  }
};

absl::StatusOr<Header> ReadHeader(Source& source) {
  SG_ASSIGN_OR_RETURN(const Bytes chunk, source.Peek(kSignatureBytes, kChunkOverhead + kHeaderBytes));
  if (WordAt(chunk, 0) != kHeaderBytes || AsText(chunk.subspan(4, 4)) != "IHDR")
    return Damaged("it has no header");
  const Bytes fields = chunk.subspan(8);
  Header header{.bits = fields[8], .colour_type = fields[9], .interlaced = fields[12] != 0};
  SG_ASSIGN_OR_RETURN(header.format.size, FrameSize(WordAt(fields, 4), WordAt(fields, 0)));
  header.format.type = header.bits == 16 ? PixelType::kUint16 : PixelType::kUint8;
  constexpr std::array kSamplesByColourType = {1, 0, 3, 1, 2, 0, 4};
  header.samples =
      header.colour_type < kSamplesByColourType.size() ? kSamplesByColourType[header.colour_type] : 0;
  const bool low_depth = header.samples == 1 && (header.bits == 1 || header.bits == 2 || header.bits == 4);
  const bool depth_exists = low_depth || header.bits == 8 || (header.bits == 16 && !header.has_palette());
  if (header.samples == 0 || !depth_exists || fields[10] != 0 || fields[11] != 0)
    return Damaged("its header is not valid");
  SG_RETURN_IF_ERROR(CheckFileSize(source, header.format.size));
  return header;
}

// Calls `visit(type, offset of the data, length)` for each chunk, until the last or until it returns false.
template <typename Visit>
absl::Status ForEachChunk(Source& source, Visit visit) {
  for (uint64_t offset = kSignatureBytes;;) {
    std::array<uint8_t, 8> lead{};
    SG_RETURN_IF_ERROR(source.ReadAt(offset, lead));
    const uint64_t length = WordAt(lead, 0);
    const std::string_view type = AsText(Bytes(lead).subspan(4));
    if (!source.Holds(offset, kChunkOverhead + length)) return CutShort();
    if (type == "IEND" || !visit(type, offset + lead.size(), length)) return absl::OkStatus();
    offset += kChunkOverhead + length;
  }
}

// Also refuses a file that is cut short. The chunks after the first pixels are walked only if the file's end
// shows a reason to, as there may be hundreds.
absl::StatusOr<int> ReadOrientation(Source& source) {
  SG_ASSIGN_OR_RETURN(const Bytes tail, source.Tail());
  const bool plain_end =
      AsText(tail).ends_with("IEND\xae\x42\x60\x82") && AsText(tail).find("eXIf") == std::string_view::npos;
  uint64_t exif_offset = 0;
  uint64_t exif_length = 0;
  SG_RETURN_IF_ERROR(ForEachChunk(source, [&](std::string_view type, uint64_t offset, uint64_t length) {
    if (type == "eXIf") std::tie(exif_offset, exif_length) = std::pair(offset, length);
    return type != "IDAT" || !plain_end;
  }));
  if (exif_length == 0) return 1;
  Buffer scratch;
  SG_ASSIGN_OR_RETURN(const Bytes exif, source.View(exif_offset, exif_length, scratch));
  return ExifOrientation(exif);
}

// Checks the CRCs, and moves the pieces of the zlib stream together at the start of `file`.
absl::StatusOr<Bytes> JoinPixelChunks(MutableBytes file) {
  Source chunks(file);
  size_t joined = 0;
  bool sound = true;
  SG_RETURN_IF_ERROR(ForEachChunk(chunks, [&](std::string_view type, uint64_t offset, uint64_t length) {
    sound = libdeflate_crc32(0, &file[offset - 4], length + 4) == WordAt(file, offset + length);
    if (type == "IDAT") {
      std::memmove(&file[joined], &file[offset], length);
      joined += length;
    }
    return sound;
  }));
  if (!sound) return Damaged("a checksum is wrong");
  return file.first(joined);
}

absl::Status DecodeOrdinary(MutableBytes file, const Header& header, bool first_channel, MutableBytes grey) {
  thread_local Buffer filtered_scratch;
  thread_local Buffer plain_scratch;
  const Size size = header.format.size;
  const size_t row_bytes = header.row_bytes();
  const size_t filtered_bytes = size.height * (row_bytes + 1);
  const MutableBytes filtered =
      RoomIn(filtered_scratch, filtered_bytes + 2 * kUnfilterMargin).subspan(kUnfilterMargin, filtered_bytes);
  SG_ASSIGN_OR_RETURN(const Bytes stream, JoinPixelChunks(file));
  SG_ASSIGN_OR_RETURN(const size_t filled, Inflate(stream, filtered));
  if (filled < filtered_bytes) return Damaged("pixels are missing");

  // An odd number of cache lines, so that the rows fall into different sets.
  const size_t stride = ((row_bytes + 2 * kUnfilterMargin + 63) / 64 | 1) * 64;
  uint8_t* previous = RoomIn(plain_scratch, (kUnfilterRows + 1) * stride).data() + kUnfilterMargin;
  uint8_t* plain = previous + stride;
  std::memset(previous, 0, row_bytes + kUnfilterMargin);
  for (int top = 0; top < size.height; top += kUnfilterRows) {
    const int rows = std::min(kUnfilterRows, size.height - top);
    if (!UnfilterRows(&filtered[top * (row_bytes + 1)], rows, row_bytes, header.samples * header.bits / 8,
                      plain, stride)) {
      return Damaged("a row has an unknown filter");
    }
    std::memcpy(previous, plain + (rows - 1) * stride, row_bytes);
    for (int row = 0; row < rows; ++row) {
      SwapBytes(header.bits / 8, {plain + row * stride, row_bytes});
      ToGrey(header.Layout(first_channel), plain + row * stride, size.width,
             &grey[(top + row) * header.format.row_bytes()]);
    }
  }
  return absl::OkStatus();
}

absl::Status DecodeUnusual(Bytes file, Header header, bool first_channel, MutableBytes grey) {
  thread_local Buffer scratch;
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> png(spng_ctx_new(0), spng_ctx_free);
  if (!png) throw std::bad_alloc();
  const int pixel_format = header.has_palette() ? SPNG_FMT_RGB8 : SPNG_FMT_PNG;
  if (header.has_palette())
    header = {.format = header.format, .colour_type = SPNG_COLOR_TYPE_TRUECOLOR, .samples = 3};
  const MutableBytes image = RoomIn(scratch, header.format.size.height * header.row_bytes());
  // libspng merges the passes of a low depth into what the image already holds.
  if (header.bits < 8) std::memset(image.data(), 0, image.size());
  constexpr size_t kMetadataBytes = 64 << 20;
  spng_set_chunk_limits(png.get(), kMetadataBytes, kMetadataBytes);
  spng_set_png_buffer(png.get(), file.data(), file.size());
  if (const int error = spng_decode_image(png.get(), image.data(), image.size(), pixel_format, 0);
      error != 0) {
    return Damaged(spng_strerror(error));
  }
  for (size_t y = 0; y < header.format.size.height; ++y) {
    const uint8_t* samples = &image[y * header.row_bytes()];
    uint8_t* into = &grey[y * header.format.row_bytes()];
    if (header.bits < 8) {
      UnpackBits(samples, header.bits, false, header.format.size.width, into);
    } else {
      ToGrey(header.Layout(first_channel), samples, header.format.size.width, into);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Listing> ListPng(Source& source, bool /*first_channel*/) {
  SG_ASSIGN_OR_RETURN(const Header header, ReadHeader(source));
  SG_ASSIGN_OR_RETURN(const int orientation, ReadOrientation(source));
  const bool is_grey = header.colour_type == SPNG_COLOR_TYPE_GRAYSCALE;
  Listing listing{.format = Upright(header.format, orientation),
                  .unambiguous = is_grey && header.bits >= 8,
                  .other_type_name = header.bits == 16 ? "int32" : ""};
  if (is_grey && header.bits < 8) {
    listing.notice =
        fmt::format("its {}-bit pixels are read as stored, from 0 to {}; the desktop stretches them to 255",
                    header.bits, (1 << header.bits) - 1);
  }
  return listing;
}

absl::StatusOr<Effort> DecodePng(Source& source, Canvas& canvas) {
  thread_local Buffer scratch;
  SG_ASSIGN_OR_RETURN(const Header header, ReadHeader(source));
  const MutableBytes file = RoomIn(scratch, source.size());
  SG_RETURN_IF_ERROR(source.ReadAt(0, file));
  Source in_memory(file);
  SG_ASSIGN_OR_RETURN(const int orientation, ReadOrientation(in_memory));
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, canvas.Begin(header.format, orientation));
  const bool first_channel = canvas.request().first_channel;
  SG_RETURN_IF_ERROR(header.interlaced || header.has_palette() || header.bits < 8
                         ? DecodeUnusual(file, header, first_channel, grey)
                         : DecodeOrdinary(file, header, first_channel, grey));
  return Effort::kDecoded;
}

}  // namespace swellgrid
