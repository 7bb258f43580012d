// What was drawn for an event, its masks and its prompts, and which stack frame each of them calls 0.

#ifndef SWELLGRID_CORE_PROJECT_MARKS_EVENT_MARKS_H_
#define SWELLGRID_CORE_PROJECT_MARKS_EVENT_MARKS_H_

#include <memory>
#include <string_view>

#include "core/project/marks/mask_array.h"
#include "core/project/marks/prompts.h"
#include "core/project/stored_event.h"

namespace swellgrid {

struct FrameOrigin {
  // As a sidecar states it: `analysis_scope_local`, `event_local` or `global`.
  std::string_view name;
  // The stack frames that this numbering is meant for. The first is its 0.
  FrameRange frames;
};

struct EventMarks {
  // Null where there are none. It covers the event's frames, and has their size.
  std::unique_ptr<MaskArray> masks;
  FrameOrigin masks_origin;
  Prompts prompts;
  FrameOrigin prompts_origin;
};

// Fails with the event's own fault, if it has one. The project must outlive the marks.
absl::StatusOr<EventMarks> ReadMarks(const Project& project, const StoredEvent& stored);

// Composes nothing: that is the kernels' work.
std::unique_ptr<MaskStream> StreamMarks(EventMarks marks, Size size, FrameRange frames);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_MARKS_EVENT_MARKS_H_
