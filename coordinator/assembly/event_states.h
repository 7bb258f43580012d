#ifndef SWELLGRID_COORDINATOR_ASSEMBLY_EVENT_STATES_H_
#define SWELLGRID_COORDINATOR_ASSEMBLY_EVENT_STATES_H_

#include <cstdint>
#include <vector>

#include "core/base/file_system.h"
#include "core/outputs/export_contents.h"
#include "swellgrid/v1/record.pb.h"

namespace swellgrid {

// What an export holds of each of its project's events, whichever run put it there.
struct EventStates {
  // In the project's order. Each one's files are those that are up to date, even if others are stale.
  std::vector<ExportedEvent> events;
  // Of all the above.
  uint64_t pin = 0;
  // How many had their results deleted after this run made them or found them up to date. They have failed.
  int lost = 0;
};

// Reads the events' records. It brings `record`'s failures up to date with `outcome`, and gives `outcome`'s
// events the figures and notices of all their jobs.
absl::StatusOr<EventStates> ReadEventStates(FileSystem& files, const v1::ProjectPlan& plan,
                                            const Project& project, v1::ExportRecord& record,
                                            v1::ProjectOutcome& outcome);

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_ASSEMBLY_EVENT_STATES_H_
