// What a microscope's software says of the pages of one file.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_STACK_METADATA_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_STACK_METADATA_H_

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace swellgrid {

struct PageFacts {
  // An index into StackMetadata::channel_names.
  int channel = 0;
  int slice = 0;
  // Of the stage.
  int position = 0;
  // On the recording's own clock, which may run on over several files.
  double seconds = NAN;
};

struct PositionFacts {
  std::optional<double> interval_sec;
  std::optional<double> px_per_mm;
};

struct StackMetadata {
  // One for each page, or none.
  std::vector<PageFacts> pages;
  // No two are alike. Where there are pages, there is at least one.
  std::vector<std::string> channel_names;
  // From one time point to the next, as it was set.
  std::optional<double> interval_sec;
  std::optional<double> px_per_mm;
  // Of the positions that have another interval or scale than these.
  std::map<int, PositionFacts> of_positions;
  // How many pages the file says that it has, or 0.
  int64_t stated_pages = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_STACK_METADATA_H_
