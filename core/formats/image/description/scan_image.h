#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_SCAN_IMAGE_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_SCAN_IMAGE_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/formats/image/description/stack_metadata.h"

namespace swellgrid {

// The pages of a ScanImage file, of version 3 or later.
class ScanImagePages {
 public:
  static bool AreSettings(std::string_view text);

  explicit ScanImagePages(std::string_view settings);

  // Each page's own description, in order.
  void Add(std::string_view description);
  const StackMetadata& metadata() const { return metadata_; }

 private:
  StackMetadata metadata_;
  int slices_ = 1;
  // Frames that are saved for each slice, and that were scanned for each one saved.
  int frames_per_slice_ = 1;
  int averaged_ = 1;
  // Of the file's first frame, from 0: a recording runs on over several files.
  int64_t first_frame_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_SCAN_IMAGE_H_
