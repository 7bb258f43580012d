// Writes a new project, in the form that the desktop app opens.

#ifndef SWELLGRID_CORE_PROJECT_WRITING_PROJECT_BUILDER_H_
#define SWELLGRID_CORE_PROJECT_WRITING_PROJECT_BUILDER_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"
#include "core/base/frame_index.h"
#include "core/base/json.h"
#include "core/project/marks/polygon.h"

namespace swellgrid {

// What a project of found waves holds besides its events, and the flag that marks such an event.
inline constexpr std::string_view kTimelineEntry = "finding/timeline.csv";
inline constexpr std::string_view kCandidatesEntry = "finding/candidates.json";
inline constexpr std::string_view kFoundFlag = "swellgrid_found";

struct NewEvent {
  std::string label;
  FrameRange frames;
  // Fewer are used where the stack starts later.
  int baseline_frames = 0;
  // Added to the flags that give the baseline and the scope.
  Json flags = Json::object();
  // The mask in each of `frames`. It is called from several threads.
  std::function<BitMask(FrameIndex)> mask_at;
};

struct NewProject {
  // The folder of the stack's files, as it is to be stored.
  std::string input_dir;
  int frame_count = 0;
  FrameFormat format;
  std::optional<double> fps;
  std::optional<double> px_per_mm;
  // Empty for none.
  Polygon roi;
  std::vector<NewEvent> events;
  // Added to stack.json, and merged into the manifest's `metadata`.
  Json stack_keys = Json::object();
  Json metadata = Json::object();
  // More entries, by name.
  std::map<std::string, std::string> entries;
};

// `event_0001` for the event at place 0.
std::string NewEventId(size_t place);

// Appends the project to `out`, and does not close it. The same input gives the same bytes. One event's
// compressed masks are in memory at a time.
absl::Status BuildProject(const NewProject& project, OutputFile& out);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_WRITING_PROJECT_BUILDER_H_
