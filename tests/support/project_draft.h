// A small project that a test spells out entry by entry.

#ifndef SWELLGRID_TESTS_SUPPORT_PROJECT_DRAFT_H_
#define SWELLGRID_TESTS_SUPPORT_PROJECT_DRAFT_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/project/project.h"
#include "tests/support/scratch.h"

namespace swellgrid {

using ZipEntries = std::map<std::string, std::string>;

std::string ZipOf(const ZipEntries& entries);
ZipEntries EntriesOf(const Path& zip);
// A .npy file: `dictionary` is its header's text.
std::string NpyOf(std::string dictionary, std::string_view elements, int version = 1);

// It starts with a stack of 60 frames of 6×70, and one event, `e`, from frame 40 to 43 with no masks.
class ProjectDraft {
 public:
  static constexpr Size kSize = {6, 70};

  ProjectDraft();

  std::string& operator[](const std::string& entry) { return entries_[entry]; }
  ZipEntries& entries() { return entries_; }
  const Path& folder() const { return scratch_.path(); }

  // Each takes the members of a JSON object, without its braces.
  void SetDefaults(const std::string& members);
  void SetFlags(const std::string& members);
  void SetSidecar(const std::string& members);
  // events/e/masks.npz, whose mask i holds only the pixel x = i of the first row.
  void SetNumberedMasks(int count);

  // Writes the file again.
  absl::StatusOr<std::shared_ptr<const Project>> Open(const Overrides& overrides = {}) const;

 private:
  Scratch scratch_;
  ZipEntries entries_;
};

// The event's composed masks, worked out pixel by pixel.
std::vector<BitMask> ComposedMasks(const Project& project, const Event& event, FrameRange frames);

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_SUPPORT_PROJECT_DRAFT_H_
