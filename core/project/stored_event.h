// An event's row in events.json, with its entry in analysis_sidecar.json.

#ifndef SWELLGRID_CORE_PROJECT_STORED_EVENT_H_
#define SWELLGRID_CORE_PROJECT_STORED_EVENT_H_

#include <memory>
#include <string>
#include <vector>

#include "core/project/marks/roi.h"
#include "core/project/project.h"

namespace swellgrid {

struct StoredEvent {
  Event event;
  // Why it cannot be exported. With one, only its id, label and folder can be relied on.
  absl::Status fault;
  // Its place in events.json.
  size_t row = 0;
  // The stack frames that were open while its masks were drawn. A script may start it before the stack.
  FrameRange scope;
  // Its sidecar entry; if it has none, one that names what its folder of the archive holds. An object, never
  // null.
  std::shared_ptr<const Json> sidecar;
  // Below `events/`.
  std::string archive_folder;
  std::shared_ptr<const StoredRoi> roi;
};

// In the order of (start, end, id), with folders given out. `defaults` are the project's settings. Of
// `project`, all but the events must be loaded.
absl::StatusOr<std::vector<StoredEvent>> ReadEvents(const Project& project, const Json& defaults);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_STORED_EVENT_H_
