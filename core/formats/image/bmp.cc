// Telling a BMP that is cut short, and grey from a palette, takes its whole header anyway.

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/formats/image/formats.h"
#include "core/formats/image/palette.h"
#include "core/formats/image/samples.h"

namespace swellgrid {
namespace {

enum Compression : uint32_t { kNone = 0, kRuns8 = 1, kRuns4 = 2, kBitFields = 3 };

constexpr size_t kFileHeaderBytes = 14;
constexpr size_t kCoreHeaderBytes = 12;
constexpr size_t kPieceBytes = 256 << 10;

struct BmpHeader {
  FrameFormat format;
  bool top_down = false;
  int bits = 0;
  bool in_runs = false;
  uint64_t pixels_offset = 0;
  // Where red lies in a pixel of 24 or 32 bits, and the way to green.
  int red_byte = 2;
  int channel_step = -1;
  int colours = 0;
  // Red, green and blue of each.
  std::array<uint8_t, 3 * 256> palette{};

  size_t row_bytes() const { return (static_cast<size_t>(format.size.width) * bits + 31) / 32 * 4; }
  // Row `stored` of the file, in the frame.
  uint8_t* RowIn(MutableBytes grey, int stored) const {
    return &grey[format.row_bytes() * (top_down ? stored : format.size.height - 1 - stored)];
  }
  // BMP has no grey of its own: this is how a grey frame is stored, and its luma would be off by one in
  // places.
  bool is_grey() const {
    for (int i = 0; i < 3 * colours; ++i) {
      if (palette[i] != i / 3) return false;
    }
    return colours > 0;
  }
};

absl::Status ReadBitFields(uint64_t red, uint64_t green, uint64_t blue, BmpHeader& header) {
  for (const auto& [red_byte, step] : {std::pair(2, -1), {3, -1}, {0, 1}, {1, 1}}) {
    const auto mask = [](int byte) { return uint64_t{0xff} << 8 * byte; };
    if (red == mask(red_byte) && green == mask(red_byte + step) && blue == mask(red_byte + 2 * step)) {
      header.red_byte = red_byte;
      header.channel_step = step;
      return absl::OkStatus();
    }
  }
  return BadInput("a BMP with bit fields other than a byte each for red, green and blue is not supported");
}

absl::StatusOr<BmpHeader> ReadBmpHeader(Source& source) {
  SG_ASSIGN_OR_RETURN(const Bytes head, source.Head());
  const auto number = [&](size_t offset, size_t size) -> uint64_t {
    return offset + size <= head.size() ? NumberIn(head.subspan(offset, size), ByteOrder::kLittle) : 0;
  };
  const uint64_t header_bytes = number(kFileHeaderBytes, 4);
  const uint64_t palette_offset = kFileHeaderBytes + header_bytes;
  const bool is_core = header_bytes == kCoreHeaderBytes;
  if (head.size() >= kFileHeaderBytes + 4 && !is_core && (header_bytes < 40 || header_bytes > 124)) {
    return BadInput("a BMP with a header of {} bytes is not supported", header_bytes);
  }
  if (header_bytes == 0 || palette_offset > head.size()) return CutShort();
  const int64_t height = static_cast<int32_t>(is_core ? number(20, 2) : number(22, 4));
  BmpHeader header{.top_down = height < 0,
                   .bits = static_cast<int>(number(is_core ? 24 : 28, 2)),
                   .pixels_offset = number(10, 4)};
  SG_ASSIGN_OR_RETURN(header.format.size, FrameSize(std::abs(height), number(18, is_core ? 2 : 4)));

  const uint64_t compression = is_core ? 0 : number(30, 4);
  header.in_runs = (compression == kRuns8 && header.bits == 8) || (compression == kRuns4 && header.bits == 4);
  if (header.bits != 1 && header.bits != 4 && header.bits != 8 && header.bits != 24 && header.bits != 32) {
    return BadInput("a BMP with {} bits to a pixel is not supported", header.bits);
  }
  if (compression == kBitFields && header.bits == 32) {
    SG_RETURN_IF_ERROR(ReadBitFields(number(54, 4), number(58, 4), number(62, 4), header));
  } else if (compression != kNone && !header.in_runs) {
    return BadInput("BMP compression {} is not supported", compression);
  }
  if (header.in_runs) SG_RETURN_IF_ERROR(CheckFileSize(source, header.format.size));
  const uint64_t pixels_bytes =
      header.in_runs ? number(34, 4) : header.format.size.height * header.row_bytes();
  if (!source.Holds(header.pixels_offset, pixels_bytes)) return CutShort();

  const size_t entry_bytes = is_core ? 3 : 4;
  if (header.bits <= 8) {
    const uint64_t stated = is_core ? 0 : number(46, 4);
    header.colours = stated == 0 ? 1 << header.bits : std::min<uint64_t>(stated, 1 << header.bits);
  }
  if (header.pixels_offset < palette_offset + header.colours * entry_bytes) {
    return BadInput("the BMP is damaged: its pixels overlap its header");
  }
  for (int i = 0; i < 3 * header.colours; ++i)
    header.palette[i] = number(palette_offset + i / 3 * entry_bytes + 2 - i % 3, 1);
  return header;
}

absl::Status ReadRows(Source& source, const BmpHeader& header, bool luma, MutableBytes grey) {
  thread_local Buffer scratch;
  const SampleLayout layout{
      .pixel_step = static_cast<size_t>(header.bits / 8), .channel_step = header.channel_step, .luma = luma};
  const auto [height, width] = header.format.size;
  const size_t row_bytes = header.row_bytes();
  const int step = kPieceBytes / row_bytes;
  for (int top = 0; top < height; top += step) {
    const int rows = std::min(step, height - top);
    SG_ASSIGN_OR_RETURN(const Bytes piece,
                        source.View(header.pixels_offset + top * row_bytes, rows * row_bytes, scratch));
    for (int row = 0; row < rows; ++row) {
      const uint8_t* stored = &piece[row * row_bytes];
      if (header.colours == 0) {
        ToGrey(layout, stored + header.red_byte, width, header.RowIn(grey, top + row));
      } else {
        UnpackBits(stored, header.bits, false, width, header.RowIn(grey, top + row));
      }
    }
  }
  return absl::OkStatus();
}

// Takes one row's runs off `stream`. A run is a count and a byte, or else a zero, a count and that many
// pixels.
absl::Status ReadRowOfRuns(const BmpHeader& header, Bytes& stream, uint8_t* row) {
  enum Escape : uint8_t { kEndOfRow = 0, kEndOfImage = 1, kJump = 2 };
  const size_t width = header.format.size.width;
  // Some writers also encode the row's padding.
  const size_t padded_width = header.row_bytes() * 8 / header.bits;
  for (size_t x = 0;;) {
    if (stream.size() < 2) return x >= width ? absl::OkStatus() : CutShort();
    const bool repeats = stream[0] != 0;
    if (!repeats && stream[1] <= kJump) {
      if (stream[1] == kJump || x < width) return BadInput("the BMP's runs leave pixels without a value");
      if (stream[1] == kEndOfRow) stream = stream.subspan(2);
      return absl::OkStatus();
    }
    const size_t count = stream[repeats ? 0 : 1];
    const size_t bytes = repeats ? 2 : 2 + (count * header.bits + 15) / 16 * 2;
    if (bytes > stream.size()) return CutShort();
    if (x + count > padded_width) return BadInput("the BMP is damaged: a run goes past the end of its row");
    for (size_t i = 0; i < count && x + i < width; ++i) {
      const uint8_t byte = stream[repeats ? 1 : 2 + i * header.bits / 8];
      row[x + i] = header.bits == 8 ? byte : (i % 2 == 0 ? byte >> 4 : byte & 15);
    }
    x += count;
    stream = stream.subspan(bytes);
  }
}

absl::Status ReadRuns(Source& source, const BmpHeader& header, MutableBytes grey) {
  thread_local Buffer scratch;
  SG_ASSIGN_OR_RETURN(Bytes stream,
                      source.View(header.pixels_offset, source.size() - header.pixels_offset, scratch));
  for (int row = 0; row < header.format.size.height; ++row)
    SG_RETURN_IF_ERROR(ReadRowOfRuns(header, stream, header.RowIn(grey, row)));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Listing> ListBmp(Source& source, bool /*first_channel*/) {
  SG_ASSIGN_OR_RETURN(const BmpHeader header, ReadBmpHeader(source));
  return Listing{.format = header.format, .unambiguous = header.is_grey() || header.colours == 0};
}

absl::StatusOr<Effort> DecodeBmp(Source& source, DecodedFrame& decoded) {
  SG_ASSIGN_OR_RETURN(const BmpHeader header, ReadBmpHeader(source));
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, decoded.Begin(header.format, 1));
  const bool first_channel = decoded.request().first_channel || header.is_grey();
  SG_RETURN_IF_ERROR(header.in_runs ? ReadRuns(source, header, grey)
                                    : ReadRows(source, header, !first_channel, grey));
  if (header.is_grey() && header.colours == 1 << header.bits)
    return header.in_runs ? Effort::kDecoded : Effort::kCopied;
  if (header.colours > 0)
    SG_RETURN_IF_ERROR(Palette(Bytes(header.palette).first(3 * header.colours), first_channel).Apply(grey));
  return Effort::kDecoded;
}

}  // namespace swellgrid
