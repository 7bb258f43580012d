#include <turbojpeg.h>

#include <memory>

#include "core/formats/image/formats.h"
#include "core/formats/image/jpeg_header.h"
#include "core/formats/image/orientation.h"
#include "core/formats/image/samples.h"

namespace swellgrid {
namespace {

absl::StatusOr<JpegHeader> ReadHeader(Source& source) {
  SG_ASSIGN_OR_RETURN(const JpegHeader header, ReadJpegHeader(source, 0));
  if (header.components != 1 && header.components != 3) {
    return BadInput("JPEG with {} components, such as CMYK, is not supported", header.components);
  }
  SG_RETURN_IF_ERROR(FrameSize(header.size.height, header.size.width).status());
  SG_RETURN_IF_ERROR(CheckFileSize(source, header.size));
  return header;
}

// Compressed pixels never hold the end marker. Some cameras write more after it.
absl::Status CheckEnd(Source& source, const JpegHeader& header) {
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
  SG_ASSIGN_OR_RETURN(const JpegHeader header, ReadHeader(source));
  SG_RETURN_IF_ERROR(CheckEnd(source, header));
  return Listing{.format = Upright({header.size}, header.orientation)};
}

absl::StatusOr<Effort> DecodeJpeg(Source& source, DecodedFrame& decoded) {
  thread_local Buffer file_scratch;
  thread_local Buffer colour_scratch;
  SG_ASSIGN_OR_RETURN(const JpegHeader header, ReadHeader(source));
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, decoded.Begin({header.size}, header.orientation));
  SG_ASSIGN_OR_RETURN(const Bytes file, source.View(0, source.size(), file_scratch));
  // A new one each time: one that was kept would lend its tables to a file that lacks them.
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  if (!decoder) throw std::bad_alloc();
  const Size size = header.size;
  const bool is_colour = header.components == 3;
  const MutableBytes samples = is_colour ? RoomIn(colour_scratch, 3 * size.pixels()) : grey;
  if (tjDecompress2(decoder.get(), file.data(), file.size(), samples.data(), size.width, 0, size.height,
                    is_colour ? TJPF_RGB : TJPF_GRAY,
                    TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0) {
    return BadInput("the JPEG is damaged: {}", tjGetErrorStr2(decoder.get()));
  }
  if (is_colour)
    ToGrey({.pixel_step = 3, .luma = !decoded.request().first_channel}, samples.data(), size.pixels(),
           grey.data());
  return Effort::kDecoded;
}

}  // namespace swellgrid
