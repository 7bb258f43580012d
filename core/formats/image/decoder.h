// Image files of any supported format, told apart by their first bytes and not by their names.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DECODER_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DECODER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/image.h"
#include "core/formats/image/description/stack_metadata.h"
#include "core/formats/image/source.h"

namespace swellgrid {

// What the headers of a file say.
struct Listing {
  // Of each of its frames, upright.
  FrameFormat format;
  // One for each frame: see FrameRequest::offset.
  std::vector<uint64_t> offsets = {0};
  // Whether other readers get the same pixels from it, by one of the two ways of making colours grey.
  bool unambiguous = true;
  // What other readers call its pixel type, where they differ from us.
  std::string_view other_type_name;
  // Whether its uint16 pixels are signed ones with 32,768 added, as ImageJ stores those. A FrameRequest for
  // int16 takes that off again.
  bool signed_with_offset = false;
  std::string notice;
  StackMetadata metadata;
};

struct FrameRequest {
  // Counts the file's frames from 0.
  int page = 0;
  // Where the frame's TIFF directory is. Zero means `page` frames after the start of the file's first image.
  uint64_t offset = 0;
  FrameFormat format;
  bool first_channel = false;
};

class TiffFile;

// What the decoding of one frame leaves for the next, of the same source or another.
struct DecoderState {
  std::shared_ptr<TiffFile> tiff;
};

enum class Effort { kCopied, kDecoded };

// Reads headers only, but refuses all that they show: a file cut short, a feature that we lack, a frame past
// the limit, pages that differ in size or type.
absl::StatusOr<Listing> ListFrames(Source& source, bool first_channel);

// Fills `into`, of request.format.bytes(), with the frame: grey, upright and finite. Scratch memory belongs
// to the thread and is reused, so a frame like the last one allocates nothing large.
absl::StatusOr<Effort> DecodeFrame(Source& source, const FrameRequest& request, MutableBytes into);
// The same, and quicker for many small frames. `kept` is of no further use after an error.
absl::StatusOr<Effort> DecodeFrame(Source& source, const FrameRequest& request, MutableBytes into,
                                   DecoderState& kept);

// Refuses the first bytes of a file that is of no supported format.
absl::Status CheckSignature(Bytes head);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DECODER_H_
