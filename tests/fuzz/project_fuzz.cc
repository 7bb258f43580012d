// The input is a project's JSON entries with form feeds between them, or its whole file if it starts as a zip
// file does.

#include <sstream>

#include "core/formats/zip/memory_file.h"
#include "core/project/writing/project_writer.h"
#include "tests/fuzz/fuzz_target.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

std::string ProjectOf(const std::string& input, ZipEntries entries) {
  std::istringstream parts(input);
  for (const char* name : {"manifest.json", "stack.json", "events.json", "analysis_sidecar.json",
                           "events/e/prompts.json", "images_embedded.json"}) {
    if (std::string part; std::getline(parts, part, '\f') && !part.empty()) entries[name] = part;
  }
  return ZipOf(entries);
}

void CheckSameResults(const Project& before, const Project& after) {
  for (const Event& event : before.events()) {
    if (!before.CheckEvent(event).ok() || event.frames.size() > 20) continue;
    const Event& again = *after.FindEvent(event.id);
    Require(event.folder.find('/') == std::string::npos && event.folder != "..", "a folder is one name");
    Require(again.baseline_and_frames() == event.baseline_and_frames() &&
                again.calibration.fps == event.calibration.fps &&
                again.calibration.px_per_mm == event.calibration.px_per_mm,
            "the written project has the same event");
    Must(before.EventDigest(event));
    Require(ComposedMasks(after, again, event.frames) == ComposedMasks(before, event, event.frames),
            "the written project has the same masks");
  }
}

void ReadProject(const std::string& input) {
  static ProjectDraft draft;
  draft.SetNumberedMasks(34);
  const bool zipped = input.starts_with("PK");
  const Path path = draft.folder() / "a.swell";
  PutFile(path, zipped ? input : ProjectOf(input, draft.entries()));
  const auto project = Project::Open(LocalFileSystem(), path);
  if (!project.ok() || (*project)->stack().size.pixels() > 5000) return;

  MemoryFile file;
  const absl::Status written = WriteProject(LocalFileSystem(), **project, {}, file);
  // A damaged zip file may fail at any later step.
  if (zipped) return;
  Must(written);
  PutFile(path, file.contents());
  CheckSameResults(**project, *Must(Project::Open(LocalFileSystem(), path)));
}

}  // namespace
}  // namespace swellgrid

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swellgrid::ReadProject({data, data + size});
  return 0;
}
