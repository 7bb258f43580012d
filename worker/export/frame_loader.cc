#include "worker/export/frame_loader.h"

#include <algorithm>

namespace swellgrid {

absl::StatusOr<FrameView> FrameLoader::Read(Lane& lane, FrameIndex frame, Use use) {
  const auto timer = clock_.Time(Stage::kReadFrames);
  SG_ASSIGN_OR_RETURN(const MutableBytes pixels, lane.FrameBuffer());
  std::unique_lock lock(mutex_);
  const auto found = kept_.find(frame);
  const bool was_kept = found != kept_.end();
  lock.unlock();

  if (was_kept) {
    std::copy_n(found->second.data(), pixels.size(), pixels.data());
  } else {
    SG_RETURN_IF_ERROR(stack_.Read(frame, pixels));
  }

  lock.lock();
  if (was_kept && use == Use::kLast) kept_.erase(found);
  const bool keep =
      !was_kept && use == Use::kAgainLater && stack_.slow_to_decode() && kept_.size() < most_kept_;
  uint8_t* copy = keep ? kept_.emplace(frame, pixels.size()).first->second.data() : nullptr;
  lock.unlock();
  if (keep) std::copy(pixels.begin(), pixels.end(), copy);
  return FrameView{format(), pixels.data()};
}

absl::Status FrameLoader::Load(Lane& lane, FrameIndex frame, Use use, Point offset) {
  const auto timer = clock_.Time(Stage::kReadFrames);
  SG_ASSIGN_OR_RETURN(const FrameView pixels, Read(lane, frame, use));
  return lane.Load(pixels.data, offset);
}

absl::StatusOr<FrameView> GreyOf(Lane& lane, Size size, Buffer& pixels) {
  pixels.Reserve(size.pixels());
  uint8_t* out = pixels.data();
  SG_RETURN_IF_ERROR(lane.Render(Picture::kGrey, Encoding::kPixels, std::nullopt, [&](Bytes piece) {
    out = std::copy(piece.begin(), piece.end(), out);
    return absl::OkStatus();
  }));
  return FrameView{{size}, pixels.data()};
}

}  // namespace swellgrid
