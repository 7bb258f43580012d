// An event's prompts.json, in the desktop app's layout or in that of the published format reference.

#ifndef SWELLGRID_CORE_PROJECT_MARKS_PROMPTS_H_
#define SWELLGRID_CORE_PROJECT_MARKS_PROMPTS_H_

#include <map>
#include <string>
#include <vector>

#include "core/base/frame_index.h"
#include "core/project/marks/polygon.h"

namespace swellgrid {

struct Region {
  bool exclude = false;
  FrameRange frames;
  Polygon polygon;
};

// Brush and eraser strokes on one frame.
struct Paint {
  std::vector<PixelRun> plus;
  std::vector<PixelRun> minus;
};

// Those of the prompts that change masks. Points and boxes were for the segmenter, and change none.
struct Prompts {
  // Only those that are enabled and have three vertices or more.
  std::vector<Region> regions;
  std::map<FrameIndex, Paint> paint;
  std::vector<std::string> notices;
};

bool InReferenceLayout(const Json& document);

// `origin` is the stack frame that the document calls 0.
absl::StatusOr<Prompts> ParsePrompts(const Json& document, FrameIndex origin, Size frame);

// Whether any region's range runs past the frame `last`, or is spelled as the reference spells it. The
// desktop app drops such a region.
bool HasRegionsToUpgrade(const Json& document, FrameIndex origin, FrameIndex last);

// The same prompts in the desktop's layout, numbered from the stack's first frame, with no region that starts
// by `last` running past it. What that layout has no place for stays under its own key.
Json UpgradedPrompts(const Json& document, FrameIndex origin, FrameIndex last);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_MARKS_PROMPTS_H_
