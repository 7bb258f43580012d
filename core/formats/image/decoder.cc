#include "core/formats/image/decoder.h"

#include <array>

#include "core/formats/image/formats.h"
#include "core/formats/image/samples.h"

namespace swellgrid {
namespace {

using std::string_view_literals::operator""sv;

struct Format {
  std::string_view signature;
  absl::StatusOr<Listing> (*list)(Source&, bool);
  absl::StatusOr<Effort> (*decode)(Source&, DecodedFrame&);
};

constexpr std::array<Format, 7> kFormats = {{{"II*\0"sv, ListTiff, DecodeTiff},
                                             {"MM\0*"sv, ListTiff, DecodeTiff},
                                             {"II+\0"sv, ListTiff, DecodeTiff},
                                             {"MM\0+"sv, ListTiff, DecodeTiff},
                                             {"\x89PNG\r\n\x1a\n"sv, ListPng, DecodePng},
                                             {"\xff\xd8\xff"sv, ListJpeg, DecodeJpeg},
                                             {"BM"sv, ListBmp, DecodeBmp}}};

absl::StatusOr<const Format*> FormatOf(Bytes head) {
  for (const Format& format : kFormats) {
    if (AsText(head).starts_with(format.signature)) return &format;
  }
  if (head.empty()) return BadInput("the file is empty");
  return BadInput("not a TIFF, PNG, JPEG or BMP image");
}

absl::StatusOr<const Format*> FormatOf(Source& source) {
  SG_ASSIGN_OR_RETURN(const Bytes head, source.Head());
  return FormatOf(head);
}

}  // namespace

absl::Status CheckSignature(Bytes head) { return FormatOf(head).status(); }

absl::StatusOr<Listing> ListFrames(Source& source, bool first_channel) {
  SG_ASSIGN_OR_RETURN(const Format* format, FormatOf(source));
  absl::StatusOr<Listing> listing = format->list(source, first_channel);
  SG_RETURN_IF_ERROR(source.disk_error());
  return listing;
}

absl::StatusOr<Effort> DecodeFrame(Source& source, const FrameRequest& request, MutableBytes into) {
  DecoderState none;
  return DecodeFrame(source, request, into, none);
}

absl::StatusOr<Effort> DecodeFrame(Source& source, const FrameRequest& request, MutableBytes into,
                                   DecoderState& kept) {
  SG_ASSIGN_OR_RETURN(const Format* format, FormatOf(source));
  DecodedFrame decoded(request, into, kept);
  const absl::StatusOr<Effort> effort = format->decode(source, decoded);
  SG_RETURN_IF_ERROR(source.disk_error());
  SG_RETURN_IF_ERROR(effort.status());
  decoded.Finish();
  MakeFinite(request.format.type, into);
  return *effort;
}

}  // namespace swellgrid
