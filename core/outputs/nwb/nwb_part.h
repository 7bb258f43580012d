// What a job leaves in its event's folder for `<name>.nwb`, so that the file can be put together again.

#ifndef SWELLGRID_CORE_OUTPUTS_NWB_NWB_PART_H_
#define SWELLGRID_CORE_OUTPUTS_NWB_NWB_PART_H_

#include <string_view>

namespace swellgrid {

// JSON: the event's times, scale, figures, flags and curves. Times count from the stack's first frame.
inline constexpr std::string_view kNwbPartName = ".nwb.json";
// The arrival map's floats, as a zlib stream. An event without masks has none.
inline constexpr std::string_view kNwbArrivalsName = ".nwb.arrivals";
inline constexpr int kNwbPartVersion = 1;

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_NWB_NWB_PART_H_
