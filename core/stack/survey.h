// One pass over the headers of a stack's files, which makes its frame table.

#ifndef SWELLGRID_CORE_STACK_SURVEY_H_
#define SWELLGRID_CORE_STACK_SURVEY_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/image/description/stack_metadata.h"
#include "core/stack/fingerprint.h"
#include "core/stack/source_file.h"

namespace swellgrid {

struct NamedFile {
  std::string name;
  // With only its path and its entry.
  v1::SourceFile file;
};

struct Survey {
  // Every page is a frame of it, and has no time yet.
  v1::FrameTable table;
  // Of the table's files.
  std::vector<std::string> names;
  // Of the table's frames. The channel is -1 for a page that its file does not describe.
  std::vector<PageFacts> pages;
  std::vector<std::string> channel_names;
  // Each is the first that a file states.
  std::optional<double> interval_sec;
  std::optional<double> px_per_mm;
  std::map<int, PositionFacts> of_positions;
  // Of all the files: see Listing.
  bool unambiguous = true;
  std::string_view other_type_name;
  bool signed_with_offset = false;
  // The first that a file gave, led by its name.
  std::string notice;
  // The first file that ends before it says that it does, of which the whole pages are taken; and whether
  // another file follows it.
  absl::Status cut_short;
  bool cut_before_end = false;
};

// Reads the files side by side, adding each to `fingerprint` if there is one. Refuses a file that cannot be
// used, and frames that differ in size or type.
absl::StatusOr<Survey> SurveyFiles(FileSystem& files, const SourceOpener& opener,
                                   std::vector<NamedFile> named, v1::Channel channel,
                                   Fingerprint* fingerprint);

// The desktop reads ImageJ's signed pixels as they are stored, which makes every ΔI/I₀ too small. This makes
// the table give their true values, or else with `as_desktop` adds a notice. Fingerprints are of the stored
// pixels, so it comes after those.
void RestoreSignedPixels(Survey& survey, bool as_desktop, std::vector<std::string>& notices);

std::vector<NamedFile> FilesIn(const Path& folder, std::vector<std::string> names);
absl::StatusOr<Survey> SurveyOnDisk(FileSystem& files, const Path& folder, std::vector<std::string> names,
                                    v1::Channel channel);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_SURVEY_H_
