// What the search for waves saw in a recording, cut down to what the report shows of it.

#ifndef SWELLGRID_CORE_COHORT_WAVE_SEARCH_H_
#define SWELLGRID_CORE_COHORT_WAVE_SEARCH_H_

#include <string>

#include "core/base/status.h"

namespace swellgrid {

class Archive;

// From the timeline and the candidates in a project of found waves: JSON, which report/types.d.ts describes
// as `WaveSearch`. Empty for a project whose waves were marked in the desktop.
absl::StatusOr<std::string> SummarizeWaveSearch(const Archive& project);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_COHORT_WAVE_SEARCH_H_
