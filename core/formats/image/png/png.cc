// PNG is inflated by libdeflate and unfiltered here. That is faster than libpng or libspng
// (docs/architecture.md has the figures), and checks the stream's checksum and every palette index.

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/formats/image/decompress.h"
#include "core/formats/image/formats.h"
#include "core/formats/image/orientation.h"
#include "core/formats/image/palette.h"
#include "core/formats/image/png/png_chunks.h"
#include "core/formats/image/png/png_unfilter.h"
#include "core/formats/image/samples.h"

namespace swellgrid {
namespace {

// Pixels that are filtered as an image of their own: all of them, or one of the seven grids of Adam7.
struct Pass {
  int top = 0;
  int left = 0;
  int down = 1;
  int across = 1;
  Size size;
  size_t row_bytes = 0;

  // Each row is led by its filter.
  size_t filtered_bytes() const { return size.height * (row_bytes + 1); }
};

std::vector<Pass> PassesOf(const PngHeader& header) {
  std::vector<Pass> passes(1);
  if (header.interlaced)
    passes = {{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
              {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};
  for (Pass& pass : passes) {
    pass.size = {(header.format.size.height - pass.top + pass.down - 1) / pass.down,
                 (header.format.size.width - pass.left + pass.across - 1) / pass.across};
    pass.row_bytes = (static_cast<size_t>(pass.size.width) * header.samples * header.bits + 7) / 8;
  }
  std::erase_if(passes, [](const Pass& pass) { return pass.size.pixels() == 0; });
  return passes;
}

// Makes a pass's unfiltered row grey, and puts its pixels in their places along `frame_row`.
void PlaceRow(const PngHeader& header, const Pass& pass, bool luma, uint8_t* row, uint8_t* frame_row) {
  thread_local Buffer scratch;
  const size_t pixel_bytes = SizeOf(header.format.type);
  uint8_t* grey = pass.across == 1 ? frame_row : RoomIn(scratch, pass.size.width * pixel_bytes).data();
  if (header.bits < 8) {
    UnpackBits(row, header.bits, false, pass.size.width, grey);
  } else {
    SwapBytes(pixel_bytes, {row, pass.row_bytes});
    ToGrey({.type = header.format.type, .pixel_step = static_cast<size_t>(header.samples), .luma = luma}, row,
           pass.size.width, grey);
  }
  if (grey == frame_row) return;
  WithPixelType(header.format.type, [&]<typename T>(T) {
    for (int x = 0; x < pass.size.width; ++x)
      reinterpret_cast<T*>(frame_row)[pass.left + x * pass.across] = reinterpret_cast<const T*>(grey)[x];
  });
}

absl::Status DecodePass(const PngHeader& header, const Pass& pass, bool luma, const uint8_t* filtered,
                        MutableBytes grey) {
  thread_local Buffer scratch;
  // An odd number of cache lines, so that the rows fall into different sets.
  const size_t stride = ((pass.row_bytes + 2 * kUnfilterMargin + 63) / 64 | 1) * 64;
  uint8_t* previous = RoomIn(scratch, (kUnfilterRows + 1) * stride).data() + kUnfilterMargin;
  uint8_t* plain = previous + stride;
  std::memset(previous, 0, pass.row_bytes + kUnfilterMargin);
  for (int top = 0; top < pass.size.height; top += kUnfilterRows) {
    const int rows = std::min(kUnfilterRows, pass.size.height - top);
    if (!UnfilterRows(filtered + top * (pass.row_bytes + 1), rows, pass.row_bytes,
                      std::max(1, header.samples * header.bits / 8), plain, stride)) {
      return DamagedPng("a row has an unknown filter");
    }
    std::memcpy(previous, plain + (rows - 1) * stride, pass.row_bytes);
    for (int row = 0; row < rows; ++row) {
      const int y = pass.top + (top + row) * pass.down;
      PlaceRow(header, pass, luma, plain + row * stride, &grey[y * header.format.row_bytes()]);
    }
  }
  return absl::OkStatus();
}

// The first `bytes` of the stream, with the margins that unfiltering needs. They belong to the thread.
absl::StatusOr<Bytes> InflateRows(Bytes stream, size_t bytes) {
  thread_local Buffer scratch;
  const auto inflate = [&](size_t room) {
    return Inflate(stream, RoomIn(scratch, room + 2 * kUnfilterMargin).subspan(kUnfilterMargin, room));
  };
  absl::StatusOr<size_t> filled = inflate(bytes);
  // Some writers deflate more than the rows, and the checksum still vouches for those.
  constexpr size_t kAnySurplus = 64 << 10;
  if (!filled.ok()) filled = inflate(bytes + bytes / 4 + kAnySurplus);
  SG_RETURN_IF_ERROR(filled.status());
  if (*filled < bytes) return DamagedPng("pixels are missing");
  return Bytes(scratch.bytes().subspan(kUnfilterMargin, bytes));
}

absl::Status DecodePixels(const PngHeader& header, Bytes stream, bool luma, MutableBytes grey) {
  const std::vector<Pass> passes = PassesOf(header);
  size_t bytes = 0;
  for (const Pass& pass : passes) bytes += pass.filtered_bytes();
  SG_ASSIGN_OR_RETURN(Bytes filtered, InflateRows(stream, bytes));
  for (const Pass& pass : passes) {
    SG_RETURN_IF_ERROR(DecodePass(header, pass, luma, filtered.data(), grey));
    filtered = filtered.subspan(pass.filtered_bytes());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Listing> ListPng(Source& source, bool /*first_channel*/) {
  SG_ASSIGN_OR_RETURN(const PngHeader header, ReadPngHeader(source));
  SG_ASSIGN_OR_RETURN(const PngNotes notes, ReadPngNotes(source));
  const bool is_grey = header.samples == 1 && !header.has_palette;
  Listing listing{.format = Upright(header.format, notes.orientation),
                  .unambiguous = is_grey ? header.bits >= 8 : header.samples >= 3 && header.bits == 8,
                  .other_type_name = header.bits == 16 ? "int32" : ""};
  if (notes.frames > 1) {
    listing.notice =
        fmt::format("it is an animation of {} pictures, and only the first is read", notes.frames);
  } else if (is_grey && (header.bits == 2 || header.bits == 4)) {
    listing.notice =
        fmt::format("its {}-bit pixels are read as stored, from 0 to {}; the desktop stretches them to 255",
                    header.bits, (1 << header.bits) - 1);
  }
  return listing;
}

absl::StatusOr<Effort> DecodePng(Source& source, DecodedFrame& decoded) {
  thread_local Buffer scratch;
  SG_ASSIGN_OR_RETURN(const PngHeader header, ReadPngHeader(source));
  const MutableBytes file = RoomIn(scratch, source.size());
  SG_RETURN_IF_ERROR(source.ReadAt(0, file));
  Source in_memory(file);
  SG_ASSIGN_OR_RETURN(const PngNotes notes, ReadPngNotes(in_memory));
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, decoded.Begin(header.format, notes.orientation));
  SG_ASSIGN_OR_RETURN(const Bytes stream, JoinPngPixels(file));
  const bool first_channel = decoded.request().first_channel;
  SG_RETURN_IF_ERROR(DecodePixels(header, stream, header.samples >= 3 && !first_channel, grey));
  if (header.has_palette) SG_RETURN_IF_ERROR(Palette(AsBytes(notes.palette), first_channel).Apply(grey));
  return Effort::kDecoded;
}

}  // namespace swellgrid
