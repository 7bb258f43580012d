// The pictures that can be drawn only once the whole event has been measured.

#ifndef SWELLGRID_WORKER_EXPORT_DRAWINGS_H_
#define SWELLGRID_WORKER_EXPORT_DRAWINGS_H_

#include "core/results/measurements.h"
#include "worker/export/job_context.h"

namespace swellgrid {

// One for each frame that has a track. It reads the masks again, since only now is it known which tracks are
// kept.
absl::Status WriteLineageImages(const JobContext& context, const Lineage& lineage);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_DRAWINGS_H_
