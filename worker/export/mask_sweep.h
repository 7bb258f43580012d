#ifndef SWELLGRID_WORKER_EXPORT_MASK_SWEEP_H_
#define SWELLGRID_WORKER_EXPORT_MASK_SWEEP_H_

#include <functional>

#include "worker/export/job_context.h"

namespace swellgrid {

// A frame on its way through a sweep. `slot` is below SlotsOf(context), and no other frame in flight has it.
struct SweptFrame {
  FrameIndex frame;
  int slot = 0;
  ComposedMask mask;
};

inline int SlotsOf(const JobContext& context) { return 2 * context.lanes.width(); }

// Streams the event's masks over `frames`. Each is composed and given to `side_by_side` with the lane that
// composed it, and afterwards to `in_order`, if there is one. Only a few frames are in flight at a time,
// however many there are.
absl::Status SweepMasks(const JobContext& context, FrameRange frames,
                        const std::function<absl::Status(Lane&, const SweptFrame&)>& side_by_side,
                        const std::function<absl::Status(const SweptFrame&)>& in_order = nullptr);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_MASK_SWEEP_H_
