#include "core/formats/image/jpeg_header.h"

#include "core/formats/image/orientation.h"

namespace swellgrid {
namespace {

enum Marker : uint8_t {
  kFirstFrameType = 0xc0,
  kHuffmanTables = 0xc4,
  kArithmeticTables = 0xcc,
  kLastFrameType = 0xcf,
  kStartOfScan = 0xda,
  kJfif = 0xe0,
  kExif = 0xe1,
  kFill = 0xff,
};

absl::Status ReadFrameSegment(Source& source, uint8_t marker, uint64_t offset, JpegHeader& header) {
  SG_ASSIGN_OR_RETURN(const Bytes fields, source.Peek(offset, 8));
  if ((marker & 3) == 3 || (marker & 4) != 0)
    return BadInput("lossless or hierarchical JPEG is not supported");
  if (fields[0] != 8) return BadInput("{}-bit JPEG is not supported", fields[0]);
  header.size = {fields[1] << 8 | fields[2], fields[3] << 8 | fields[4]};
  header.components = fields[5];
  header.sampling_across = fields[7] >> 4;
  header.sampling_down = fields[7] & 15;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<JpegHeader> ReadJpegHeader(Source& source, uint64_t start) {
  thread_local Buffer scratch;
  JpegHeader header;
  // Editors leave a second EXIF block after the first, and readers pass over it.
  bool met_exif = false;
  for (uint64_t offset = start + 2; header.scan_offset == 0;) {
    SG_ASSIGN_OR_RETURN(const Bytes lead, source.Peek(offset, 4));
    const uint8_t marker = lead[1];
    const uint64_t length = NumberIn(lead.subspan(2), ByteOrder::kBig);
    // These have no length. Past one, libjpeg could meet another size, and TurboJPEG would scale to ours.
    const bool stands_alone = marker < kFirstFrameType || (marker > kLastFrameType && marker < kStartOfScan);
    if (lead[0] != kFill || stands_alone || length < 2)
      return BadInput("the JPEG is damaged: a marker is missing");
    if (marker == kStartOfScan) {
      header.scan_offset = offset;
    } else if (marker == kJfif || (marker == kExif && !met_exif)) {
      SG_ASSIGN_OR_RETURN(const Bytes data, source.View(offset + 4, length - 2, scratch));
      header.is_jfif |= AsText(data).starts_with("JFIF");
      if (AsText(data).starts_with(kExifSignature)) {
        header.orientation = ExifOrientation(data);
        met_exif = true;
      }
    } else if (marker >= kFirstFrameType && marker <= kLastFrameType && marker != kHuffmanTables &&
               marker != kArithmeticTables) {
      SG_RETURN_IF_ERROR(ReadFrameSegment(source, marker, offset + 4, header));
    }
    offset += marker == kFill ? 1 : 2 + length;
  }
  if (header.components == 0) return BadInput("the JPEG is damaged: it states no size");
  return header;
}

}  // namespace swellgrid
