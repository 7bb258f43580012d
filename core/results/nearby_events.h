// The other events of a project that may own a DC shift near an event.

#ifndef SWELLGRID_CORE_RESULTS_NEARBY_EVENTS_H_
#define SWELLGRID_CORE_RESULTS_NEARBY_EVENTS_H_

#include <span>
#include <string>
#include <vector>

#include "core/project/event.h"

namespace swellgrid {

// In seconds from the start of the event that it is near.
struct NearbyEvent {
  std::string label;
  double start_sec = 0;
  double end_sec = 0;
};

// Those of `all` that choose their shift before `event` does, and could take one that it would have. There
// are none without a frame rate.
std::vector<NearbyEvent> EventsBefore(const Event& event, std::span<const Event> all);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_RESULTS_NEARBY_EVENTS_H_
