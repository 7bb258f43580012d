#include "worker/export/mask_sweep.h"

#include <tbb/parallel_pipeline.h>

namespace swellgrid {

absl::Status SweepMasks(const JobContext& context, FrameRange frames,
                        const std::function<absl::Status(Lane&, const SweptFrame&)>& side_by_side,
                        const std::function<absl::Status(const SweptFrame&)>& in_order) {
  struct Slot {
    MaskLayers layers;
    SweptFrame swept;
  };
  SG_ASSIGN_OR_RETURN(const auto stream, context.project.OpenMasks(context.event, frames));
  std::vector<Slot> slots(SlotsOf(context));
  FirstError error;
  int started = 0;

  const auto read = [&](tbb::flow_control& flow) -> Slot* {
    const auto timer = context.clock.Time(Stage::kReadMasks);
    if (started == frames.size() || error.met()) {
      flow.stop();
      return nullptr;
    }
    Slot& slot = slots[started % slots.size()];
    slot.swept.slot = static_cast<int>(started % slots.size());
    slot.swept.frame = frames.first + started++;
    absl::StatusOr<MaskLayers> layers = stream->Next();
    error.Note(layers.status());
    slot.layers = std::move(layers).value_or(MaskLayers());
    return &slot;
  };
  const auto work = [&](Slot* slot) {
    if (error.met()) return slot;
    error.Note(context.lanes.With([&](Lane& lane) {
      {
        const auto timer = context.clock.Time(Stage::kCompose);
        ComposedMask& mask = slot->swept.mask;
        if (mask.composed.size() != context.size()) mask = {BitMask(context.size()), BitMask(context.size())};
        SG_RETURN_IF_ERROR(lane.Compose(std::exchange(slot->layers, {}), mask));
      }
      return side_by_side(lane, slot->swept);
    }));
    return slot;
  };
  const auto finish = [&](Slot* slot) {
    if (in_order && !error.met()) error.Note(in_order(slot->swept));
  };
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(slots.size(), tbb::make_filter<void, Slot*>(serial_in_order, read) &
                                           tbb::make_filter<Slot*, Slot*>(parallel, work) &
                                           tbb::make_filter<Slot*, void>(serial_in_order, finish));
  SG_RETURN_IF_ERROR(error.status());
  const auto timer = context.clock.Time(Stage::kReadMasks);
  return stream->Finish();
}

}  // namespace swellgrid
