// The areas, points and lines of `--regions`, as a job's settings carry them.

#ifndef SWELLGRID_CORE_RESULTS_REGIONS_H_
#define SWELLGRID_CORE_RESULTS_REGIONS_H_

#include <span>
#include <vector>

#include "core/formats/roi/fiji_roi.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

void SetRegions(std::span<const FijiRoi> regions, v1::Settings& settings);

// Settings may come over the network, so regions that no file could give are an error.
absl::StatusOr<std::vector<FijiRoi>> RegionsOf(const v1::Settings& settings);

// The pixels that a region measures: an area's own, a small disc around a point, or those along a line.
// `px_per_mm` may be a guess.
BitMask PixelsOf(const FijiRoi& region, Size frame, double px_per_mm);

// A place on a line, and the line's direction there as a unit vector.
struct LineStop {
  RoiPoint at;
  RoiPoint along;
};

double LengthOf(std::span<const RoiPoint> line);
// The middles of `count` equal parts of the line. There are none if it has no length.
std::vector<LineStop> StopsAlong(std::span<const RoiPoint> line, int count);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_REGIONS_H_
