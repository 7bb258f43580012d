#ifndef SWELLGRID_WORKER_EXPORT_OWN_WRITERS_H_
#define SWELLGRID_WORKER_EXPORT_OWN_WRITERS_H_

#include <span>
#include <string>
#include <vector>

#include "core/outputs/event/event_writer.h"
#include "worker/export/job_context.h"
#include "worker/measure/lineage.h"

namespace swellgrid {

// Runs, side by side, the writers that the table of outputs names for single outputs of the job, and gives
// their notices. `outlines` are those of the event frames' composed masks.
absl::StatusOr<std::vector<std::string>> RunOwnWriters(const JobContext& context, const EventResults& results,
                                                       std::span<const OutlineRef> outlines);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_OWN_WRITERS_H_
