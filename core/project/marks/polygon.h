#ifndef SWELLGRID_CORE_PROJECT_MARKS_POLYGON_H_
#define SWELLGRID_CORE_PROJECT_MARKS_POLYGON_H_

#include <vector>

#include "core/base/bit_mask.h"
#include "core/base/json_fwd.h"
#include "core/base/status.h"

namespace swellgrid {

struct Vertex {
  double x = 0;
  double y = 0;
};

using Polygon = std::vector<Vertex>;

// From `[[x, y], …]`, or null for none. A vertex that is not two finite numbers is an error.
absl::StatusOr<Polygon> ParsePolygon(const Json& vertices);

// The desktop app fills its two kinds of polygon by different rules, which differ along the edge. Under three
// vertices fill nothing.

// A region: vertices are clamped to the frame and rounded, and cv::fillPoly fills it.
std::vector<PixelRun> FillRegion(const Polygon& polygon, Size frame);
// Part of an ROI: vertices are truncated, and the pixels are those of Pillow's ImageDraw.polygon.
void FillRoiPolygon(const Polygon& polygon, BitMask& roi);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_MARKS_POLYGON_H_
