// One pass over the headers of a stack's files, which makes its frame table.

#ifndef SWELLGRID_CORE_STACK_SURVEY_H_
#define SWELLGRID_CORE_STACK_SURVEY_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/stack/fingerprint.h"
#include "core/stack/source_file.h"

namespace swellgrid {

struct NamedFile {
  std::string name;
  // With only its path and its entry.
  v1::SourceFile file;
};

struct Survey {
  v1::FrameTable table;
  // Of all the files: see Listing.
  bool unambiguous = true;
  std::string_view other_type_name;
  // The first that a file gave, led by its name.
  std::string notice;
};

// Puts `named` in natural order and reads the files side by side, adding each to `fingerprint` if there is
// one. Refuses a file that cannot be used, and frames that differ in size or type.
absl::StatusOr<Survey> SurveyFiles(FileSystem& files, const SourceOpener& opener,
                                   std::vector<NamedFile> named, v1::Channel channel,
                                   Fingerprint* fingerprint);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_SURVEY_H_
