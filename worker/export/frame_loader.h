#ifndef SWELLGRID_WORKER_EXPORT_FRAME_LOADER_H_
#define SWELLGRID_WORKER_EXPORT_FRAME_LOADER_H_

#include <map>
#include <mutex>

#include "core/stack/stack.h"
#include "kernels/backend.h"
#include "worker/export/stage_clock.h"

namespace swellgrid {

// Loads frames into lanes. A frame that is slow to decode and will be wanted again is kept meanwhile, as far
// as the budget goes. It may be shared between threads, which load different frames.
class FrameLoader {
 public:
  enum class Use { kAgainLater, kLast };

  FrameLoader(const Stack& stack, uint64_t budget_bytes, StageClock& clock)
      : stack_(stack), most_kept_(budget_bytes / stack.format().bytes()), clock_(clock) {}

  FrameFormat format() const { return stack_.format(); }
  const Stack& stack() const { return stack_; }
  // Puts the frame in the lane's buffer, and no further. The view holds until the lane is given another
  // frame.
  absl::StatusOr<FrameView> Read(Lane& lane, FrameIndex frame, Use use);
  // Reads the frame, and makes it the lane's.
  absl::Status Load(Lane& lane, FrameIndex frame, Use use, Point offset = {});

 private:
  const Stack& stack_;
  const size_t most_kept_;
  StageClock& clock_;
  std::mutex mutex_;
  std::map<FrameIndex, Buffer> kept_;
};

// The lane's frame in 8 bits, to draw on. The view is of `pixels`.
absl::StatusOr<FrameView> GreyOf(Lane& lane, Size size, Buffer& pixels);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_FRAME_LOADER_H_
