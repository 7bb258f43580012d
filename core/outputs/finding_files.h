// The file that a scan job writes, and the one that a find job writes.

#ifndef SWELLGRID_CORE_OUTPUTS_FINDING_FILES_H_
#define SWELLGRID_CORE_OUTPUTS_FINDING_FILES_H_

#include <string_view>

namespace swellgrid {

inline constexpr std::string_view kScanName = "scan";
inline constexpr std::string_view kFoundProjectName = "found.swell";
// At the top of an export.
inline constexpr std::string_view kTimelineName = "timeline.csv";

// A release that changes which waves are found raises it. That makes the waves of earlier ones stale.
inline constexpr int kFindingEdition = 1;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_FINDING_FILES_H_
