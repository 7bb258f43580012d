// What decoder.h needs of each image format, and what the formats share.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_FORMATS_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_FORMATS_H_

#include <cstdint>

#include "core/formats/image/decoder.h"

namespace swellgrid {

// The frame that a format's decoder fills. It deals with the orientation, so decoders write rows as stored.
class DecodedFrame {
 public:
  DecodedFrame(const FrameRequest& request, MutableBytes into, DecoderState& kept)
      : request_(request), into_(into), kept_(kept) {}

  const FrameRequest& request() const { return request_; }
  DecoderState& kept() const { return kept_; }
  // Where the grey rows go. Refuses an image that is not of the requested format once upright.
  absl::StatusOr<MutableBytes> Begin(FrameFormat stored, int orientation);
  void Finish();

 private:
  FrameRequest request_;
  MutableBytes into_;
  DecoderState& kept_;
  FrameView stored_;
  int orientation_ = 1;
  bool has_offset_ = false;
};

// Refuses a frame that is empty or past the limit.
absl::StatusOr<Size> FrameSize(uint64_t height, uint64_t width);

// Refuses a file far larger than any encoding of one frame of `size`, before it is read into memory.
absl::Status CheckFileSize(const Source& source, Size size);

absl::StatusOr<Listing> ListTiff(Source& source, bool first_channel);
absl::StatusOr<Listing> ListPng(Source& source, bool first_channel);
absl::StatusOr<Listing> ListJpeg(Source& source, bool first_channel);
absl::StatusOr<Listing> ListBmp(Source& source, bool first_channel);

absl::StatusOr<Effort> DecodeTiff(Source& source, DecodedFrame& decoded);
absl::StatusOr<Effort> DecodePng(Source& source, DecodedFrame& decoded);
absl::StatusOr<Effort> DecodeJpeg(Source& source, DecodedFrame& decoded);
absl::StatusOr<Effort> DecodeBmp(Source& source, DecodedFrame& decoded);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_FORMATS_H_
