// The selections that Fiji and ImageJ save: one in a `.roi` file, or several in a `RoiSet.zip`.

#ifndef SWELLGRID_CORE_FORMATS_ROI_FIJI_ROI_H_
#define SWELLGRID_CORE_FORMATS_ROI_FIJI_ROI_H_

#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/file_system.h"

namespace swellgrid {

// Pixel (x, y) has its centre at (x, y).
struct RoiPoint {
  double x = 0;
  double y = 0;
};

struct FijiRoi {
  enum class Kind { kArea, kPoint, kLine };

  std::string name;
  Kind kind = Kind::kArea;
  // An area's closed outlines, of which one inside another is a hole. A point has one path of one point, and
  // a line one path.
  std::vector<std::vector<RoiPoint>> paths;
  // In pixels.
  double line_width = 1;
};

// In the file's order. Each point of a multi-point selection is one of its own, `name-1`, `name-2`…, and a
// name that is used again gains such a number too. Errors name the file.
absl::StatusOr<std::vector<FijiRoi>> ReadFijiRois(FileSystem& files, const Path& path);

// The contents of one `.roi` file. A multi-point selection has a path for each point. The name may be empty.
absl::StatusOr<FijiRoi> ParseFijiRoi(Bytes file);

// The pixels that Fiji measures for an area: those whose centres are inside.
BitMask MaskOf(const FijiRoi& area, Size frame);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ROI_FIJI_ROI_H_
