// What was found in a film, as a project and as text.

#ifndef SWELLGRID_WORKER_FIND_FOUND_PROJECT_H_
#define SWELLGRID_WORKER_FIND_FOUND_PROJECT_H_

#include <functional>
#include <string>

#include "core/base/file_system.h"
#include "core/project/writing/project_builder.h"
#include "worker/find/find.h"

namespace swellgrid {

using FrameNamer = std::function<std::string(FrameIndex)>;

// Columns that need a rate or a scale are empty without it.
std::string TimelineCsv(const FilmFindings& findings, const FrameNamer& name_of);

// The waves, the doubtful candidates and the notices.
std::string CandidatesJson(const FilmFindings& findings);

// Appends a project to `out`, and does not close it. `project` says where the stack is and gives the
// calibration to save; the waves become its events, the region its ROI, and the two texts above its entries
// kTimelineEntry and kCandidatesEntry.
absl::Status WriteFoundProject(const FilmFindings& findings, NewProject project, const FrameNamer& name_of,
                               OutputFile& out);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_FIND_FOUND_PROJECT_H_
