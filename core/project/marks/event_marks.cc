#include "core/project/marks/event_marks.h"

#include "absl/strings/ascii.h"
#include "core/base/json.h"
#include "core/project/python_json.h"
#include "core/project/safe_name.h"
#include "core/project/size_limits.h"

namespace swellgrid {
namespace {

// The three numberings of one event.
class Origins {
 public:
  Origins(const StoredEvent& stored, int frame_count)
      : scope{"analysis_scope_local", stored.scope},
        event{"event_local", stored.event.frames},
        stack{"global", {FrameIndex(0), FrameIndex(frame_count - 1)}},
        sidecar_(*stored.sidecar) {}

  absl::StatusOr<FrameOrigin> Stated(std::string_view key, const FrameOrigin& otherwise) const {
    const Json& value = Member(sidecar_, key);
    const std::string word = absl::AsciiStrToLower(std::string(Trimmed(AsString(value))));
    if (value.is_null() || (value.is_string() && word.empty())) return otherwise;
    for (const FrameOrigin& origin : {scope, event, stack}) {
      if (origin.name == word) return origin;
    }
    return BadInput("{} is {}, not {}, {} or {}", key, Shown(value), scope.name, event.name, stack.name);
  }

  const FrameOrigin& ByLength(int masks) const {
    if (masks == scope.frames.size()) return scope;
    return masks != event.frames.size() && masks > event.frames.last.value() ? stack : event;
  }

  const FrameOrigin scope;
  const FrameOrigin event;
  const FrameOrigin stack;

 private:
  const Json& sidecar_;
};

absl::Status ReadMasks(const Project& project, const std::string& entry, const Origins& origins,
                       EventMarks& marks) {
  SG_ASSIGN_OR_RETURN(auto masks, MaskArray::Open(project.archive(), entry, 3));
  if (masks->count() == 0) return absl::OkStatus();
  const StackInfo& stack = project.stack();
  if (masks->size() != stack.size) {
    return BadInput("masks are {}, frames are {}", ToString(masks->size()), ToString(stack.size));
  }
  SG_ASSIGN_OR_RETURN(marks.masks_origin,
                      origins.Stated("masks_committed_frame_origin", origins.ByLength(masks->count())));
  const FrameIndex first = marks.masks_origin.frames.first, last = first + (masks->count() - 1);
  if (masks->count() + std::min(0, first.value()) > stack.frame_count) {
    return BadInput("it has {} masks, and the limit is the stack's {} frames", masks->count(),
                    stack.frame_count);
  }
  // A frame without a mask would measure as an area of zero.
  const FrameRange needed = origins.event.frames;
  if (first > needed.first || last < needed.last) {
    return BadInput("its masks are cut short: they are of frames {} to {}, and it runs from {} to {}",
                    first.value(), last.value(), needed.first.value(), needed.last.value());
  }
  marks.masks = std::move(masks);
  return absl::OkStatus();
}

// How the prompts of an event with only a draft are numbered.
FrameOrigin DraftOrigin(const Project& project, const Json& sidecar, const Origins& origins) {
  const auto draft = MaskArray::Open(project.archive(), AsString(Member(sidecar, "masks_draft_ref")), 3);
  if (!draft.ok()) return origins.scope;
  return origins.Stated("masks_draft_frame_origin", origins.ByLength((*draft)->count()))
      .value_or(origins.scope);
}

}  // namespace

absl::StatusOr<EventMarks> ReadMarks(const Project& project, const StoredEvent& stored) {
  SG_RETURN_IF_ERROR(stored.fault);
  const Json& sidecar = *stored.sidecar;
  const Origins origins(stored, project.stack().frame_count);
  EventMarks marks;
  SG_ASSIGN_OR_RETURN(const std::string masks_entry, EntryNameAt(sidecar, "masks_committed_ref"));
  if (!masks_entry.empty()) SG_RETURN_IF_ERROR(ReadMasks(project, masks_entry, origins, marks));

  SG_ASSIGN_OR_RETURN(const std::string prompts_entry, EntryNameAt(sidecar, "prompts_ref"));
  if (prompts_entry.empty()) return marks;
  SG_ASSIGN_OR_RETURN(const Json document, ReadJson(project.archive(), prompts_entry,
                                                    {{"polygon", kMaxVertices, "vertices"},
                                                     {"vertices", kMaxVertices, "vertices"}}));
  FrameOrigin usual = origins.event;
  if (!InReferenceLayout(document))
    usual = marks.masks ? marks.masks_origin : DraftOrigin(project, sidecar, origins);
  SG_ASSIGN_OR_RETURN(marks.prompts_origin, origins.Stated("prompts_frame_origin", usual));
  SG_ASSIGN_OR_RETURN(
      marks.prompts,
      Within(prompts_entry, ParsePrompts(document, marks.prompts_origin.frames.first, project.stack().size)));
  return marks;
}

}  // namespace swellgrid
