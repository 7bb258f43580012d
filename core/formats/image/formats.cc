#include "core/formats/image/formats.h"

#include <fmt/format.h>

#include "core/formats/image/orientation.h"

namespace swellgrid {

absl::StatusOr<MutableBytes> DecodedFrame::Begin(FrameFormat stored, int orientation) {
  has_offset_ = stored.type == PixelType::kUint16 && request_.format.type == PixelType::kInt16;
  if (has_offset_) stored.type = PixelType::kInt16;
  if (Upright(stored, orientation) != request_.format) {
    return BadInput("the frame is {} {}, but the stack is {} {}", ToString(Upright(stored, orientation).size),
                    NameOf(stored.type), ToString(request_.format.size), NameOf(request_.format.type));
  }
  thread_local Buffer unturned;
  const MutableBytes rows = IsUpright(orientation) ? into_ : RoomIn(unturned, stored.bytes());
  stored_ = {stored, rows.data()};
  orientation_ = orientation;
  return rows;
}

void DecodedFrame::Finish() {
  if (!IsUpright(orientation_)) TurnUpright(stored_, orientation_, into_);
  if (!has_offset_) return;
  for (uint16_t& pixel : std::span(reinterpret_cast<uint16_t*>(into_.data()), request_.format.size.pixels()))
    pixel -= 32768;
}

absl::StatusOr<Size> FrameSize(uint64_t height, uint64_t width) {
  if (height == 0 || width == 0) return BadInput("the image has no pixels");
  if (height > kMaxFrameSide || width > kMaxFrameSide) {
    return BadInput("the frame is {}×{}, and the limit is {} pixels a side", height, width,
                    fmt::group_digits(kMaxFrameSide));
  }
  return Size{static_cast<int>(height), static_cast<int>(width)};
}

absl::Status CheckFileSize(const Source& source, Size size) {
  constexpr uint64_t kRoomForMetadata = 64 << 20;
  if (source.size() <= size.pixels() * 16 + kRoomForMetadata) return absl::OkStatus();
  return BadInput("it has {} bytes for one frame of {}, and the limit is 16 bytes a pixel plus 64 MiB",
                  source.size(), ToString(size));
}

}  // namespace swellgrid
