#include <turbojpeg.h>

#include <memory>

#include "core/stack/formats.h"
#include "core/stack/orientation.h"
#include "core/stack/samples.h"

namespace swellgrid {
namespace {

using std::string_view_literals::operator""sv;

enum Marker : uint8_t {
  kFirstFrameType = 0xc0,
  kHuffmanTables = 0xc4,
  kArithmeticTables = 0xcc,
  kLastFrameType = 0xcf,
  kStartOfScan = 0xda,
  kExif = 0xe1,
  kFill = 0xff,
};

struct Header {
  FrameFormat format;
  int components = 0;
  int orientation = 1;
  uint64_t scan_offset = 0;
};

absl::Status ReadFrameSegment(Source& source, uint8_t marker, uint64_t offset, Header& header) {
  SG_ASSIGN_OR_RETURN(const Bytes fields, source.Peek(offset, 6));
  if ((marker & 3) == 3 || (marker & 4) != 0)
    return BadInput("lossless or hierarchical JPEG is not supported");
  if (fields[0] != 8) return BadInput("{}-bit JPEG is not supported", fields[0]);
  header.components = fields[5];
  if (header.components != 1 && header.components != 3) {
    return BadInput("JPEG with {} components, such as CMYK, is not supported", header.components);
  }
  SG_ASSIGN_OR_RETURN(header.format.size, FrameSize(NumberIn(fields.subspan(1, 2), ByteOrder::kBig),
                                                    NumberIn(fields.subspan(3, 2), ByteOrder::kBig)));
  return CheckFileSize(source, header.format.size);
}

// TurboJPEG would need the whole file for this, and does not show the EXIF block.
absl::StatusOr<Header> ReadHeader(Source& source) {
  constexpr std::string_view kExifSignature = "Exif\0\0"sv;
  Header header;
  for (uint64_t offset = 2; header.scan_offset == 0;) {
    SG_ASSIGN_OR_RETURN(const Bytes lead, source.Peek(offset, 4));
    const uint8_t marker = lead[1];
    const uint64_t length = NumberIn(lead.subspan(2), ByteOrder::kBig);
    if (lead[0] != kFill || length < 2) return BadInput("the JPEG is damaged: a marker is missing");
    if (marker == kStartOfScan) {
      header.scan_offset = offset;
    } else if (marker == kExif) {
      thread_local Buffer scratch;
      SG_ASSIGN_OR_RETURN(const Bytes data, source.View(offset + 4, length - 2, scratch));
      if (AsText(data).starts_with(kExifSignature))
        header.orientation = ExifOrientation(data.subspan(kExifSignature.size()));
    } else if (marker >= kFirstFrameType && marker <= kLastFrameType && marker != kHuffmanTables &&
               marker != kArithmeticTables) {
      SG_RETURN_IF_ERROR(ReadFrameSegment(source, marker, offset + 4, header));
    }
    offset += marker == kFill ? 1 : 2 + length;
  }
  if (header.components == 0) return BadInput("the JPEG is damaged: it states no size");
  return header;
}

// Compressed pixels never hold the end marker. Some cameras write more after it.
absl::Status CheckEnd(Source& source, const Header& header) {
  constexpr std::string_view kEndOfImage = "\xff\xd9";
  SG_ASSIGN_OR_RETURN(const Bytes tail, source.Tail());
  if (AsText(tail).ends_with(kEndOfImage)) return absl::OkStatus();
  thread_local Buffer scratch;
  SG_ASSIGN_OR_RETURN(const Bytes scans,
                      source.View(header.scan_offset, source.size() - header.scan_offset, scratch));
  return AsText(scans).rfind(kEndOfImage) == std::string_view::npos ? CutShort() : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Listing> ListJpeg(Source& source, bool /*first_channel*/) {
  SG_ASSIGN_OR_RETURN(const Header header, ReadHeader(source));
  SG_RETURN_IF_ERROR(CheckEnd(source, header));
  return Listing{.format = Upright(header.format, header.orientation), .unambiguous = false};
}

absl::StatusOr<Effort> DecodeJpeg(Source& source, Canvas& canvas) {
  thread_local Buffer file_scratch;
  thread_local Buffer colour_scratch;
  SG_ASSIGN_OR_RETURN(const Header header, ReadHeader(source));
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, canvas.Begin(header.format, header.orientation));
  SG_ASSIGN_OR_RETURN(const Bytes file, source.View(0, source.size(), file_scratch));
  // A new one each time: one that was kept would lend its tables to a file that lacks them.
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const Size size = header.format.size;
  const bool is_colour = header.components == 3;
  const MutableBytes samples = is_colour ? RoomIn(colour_scratch, 3 * size.pixels()) : grey;
  if (tjDecompress2(decoder.get(), file.data(), file.size(), samples.data(), size.width, 0, size.height,
                    is_colour ? TJPF_RGB : TJPF_GRAY,
                    TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0) {
    return BadInput("the JPEG is damaged: {}", tjGetErrorStr2(decoder.get()));
  }
  if (is_colour)
    ToGrey({.pixel_step = 3, .luma = !canvas.request().first_channel}, samples.data(), size.pixels(),
           grey.data());
  return Effort::kDecoded;
}

}  // namespace swellgrid
