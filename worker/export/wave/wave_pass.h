// The wave's arrival map, signal and DC shift, for which frames beyond the event and the trace are read.

#ifndef SWELLGRID_WORKER_EXPORT_WAVE_WAVE_PASS_H_
#define SWELLGRID_WORKER_EXPORT_WAVE_WAVE_PASS_H_

#include "core/outputs/event/event_writer.h"
#include "worker/export/job_context.h"
#include "worker/measure/mask_history.h"
#include "worker/science/signal/light_samples.h"

namespace swellgrid {

// `masks` and `light` are the main pass's. It adds to `results` the arrival map, the findings and notices.
absl::Status RunWavePass(const JobContext& context, const MaskHistory& masks, LightSamples& light,
                         EventResults& results);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_WAVE_WAVE_PASS_H_
