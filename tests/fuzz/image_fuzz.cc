// The input is an image file of any format. A frame that decodes must be filled whole.

#include <libdeflate.h>

#include <algorithm>
#include <vector>

#include "core/formats/image/decoder.h"
#include "tests/fuzz/fuzz_target.h"

namespace swellgrid {
namespace {

constexpr size_t kMaxPixels = 1 << 14;

// Otherwise nearly every change to a PNG would stop at a chunk's checksum.
void MendPngChecksums(MutableBytes file) {
  if (!AsText(file).starts_with("\x89PNG")) return;
  for (size_t at = 8; at + 12 <= file.size();) {
    const size_t length = NumberIn(file.subspan(at, 4), ByteOrder::kBig);
    if (length > file.size() - at - 12) return;
    const uint32_t crc = libdeflate_crc32(0, &file[at + 4], length + 4);
    at += length + 12;
    for (int byte = 0; byte < 4; ++byte) file[at - 1 - byte] = crc >> 8 * byte;
  }
}

void DecodeFirstAndLast(Bytes file, bool first_channel) {
  Source source(file);
  const absl::StatusOr<Listing> listing = ListFrames(source, first_channel);
  if (!listing.ok() || listing->offsets.empty() || listing->format.size.pixels() > kMaxPixels) return;
  for (const int page : {0, static_cast<int>(listing->offsets.size()) - 1}) {
    const FrameRequest request{page, listing->offsets[page], listing->format, first_channel};
    std::vector<uint8_t> over_zeros(request.format.bytes(), 0);
    std::vector<uint8_t> over_ones(request.format.bytes(), 0xff);
    if (!DecodeFrame(source, request, over_zeros).ok()) continue;
    Require(DecodeFrame(source, request, over_ones).ok() && over_zeros == over_ones, "it fills the frame");
  }
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint8_t> file(data, data + size);
  swellgrid::MendPngChecksums(file);
  swellgrid::DecodeFirstAndLast(file, /*first_channel=*/size % 2 == 1);
  return 0;
}
