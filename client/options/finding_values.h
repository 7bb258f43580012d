// The values of `--region`, `--accept` and `--drop`, as people type them.

#ifndef SWELLGRID_CLIENT_OPTIONS_FINDING_VALUES_H_
#define SWELLGRID_CLIENT_OPTIONS_FINDING_VALUES_H_

#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// In whole pixels: `X,Y,WIDTH,HEIGHT`, or `X,Y` for each of a polygon's three or more corners. Gives the
// corners.
absl::StatusOr<std::vector<v1::FindChoices::Corner>> ParseRegion(std::string_view text);

// `FIRST-LAST`; several may have commas between.
absl::StatusOr<std::vector<v1::FindChoices::Frames>> ParseFrameRanges(std::string_view text);

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_OPTIONS_FINDING_VALUES_H_
