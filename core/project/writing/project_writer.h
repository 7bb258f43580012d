// Writes a project again, with its results inside, in the form that the desktop app opens.

#ifndef SWELLGRID_CORE_PROJECT_WRITING_PROJECT_WRITER_H_
#define SWELLGRID_CORE_PROJECT_WRITING_PROJECT_WRITER_H_

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/file_system.h"
#include "core/project/project.h"

namespace swellgrid {

struct ResultFiles {
  // Event::folder.
  std::string folder;
  // composed_masks.npz, frame_metrics.csv and summary_metrics.json, or those of them that exist. Each is
  // stored as results/<folder>/<its file name>.
  std::vector<Path> files;
};

struct ProjectAdditions {
  std::vector<ResultFiles> results;
  // The text of results/run.json.
  std::string run_json;
  // All the stack's files, in order, to be stored under images/. With none, what the project embeds is kept.
  std::vector<Path> sources_to_embed;
  // In their place, for a stack that the desktop app cannot read from its files: gives each frame in turn as
  // a file's name and contents. The project then names no other stack.
  std::function<absl::StatusOr<std::pair<std::string, std::string>>(FrameIndex)> frame_to_embed;
  // A file that gives their times. It is stored among them, but the desktop app is not told of it.
  std::optional<Path> times_to_embed;
  // Where the stack's folder and the trace were found. They replace stored paths that are relative; without
  // them, those are made absolute from the project's folder.
  std::optional<Path> stack_folder;
  std::optional<Path> trace_file;
  // Asked every megabyte or so. True ends the writing with kCancelled.
  std::function<bool()> cancelled;
};

// Appends the whole new project to `out`, and does not close it. Every entry and key of `project` is kept,
// but for the results of an earlier run; the calibration in its Overrides is saved. The same input gives the
// same bytes.
absl::Status WriteProject(FileSystem& files, const Project& project, const ProjectAdditions& additions,
                          OutputFile& out);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_WRITING_PROJECT_WRITER_H_
