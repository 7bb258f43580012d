// The images that an export has for each frame.

#ifndef SWELLGRID_WORKER_EXPORT_FRAME_IMAGES_H_
#define SWELLGRID_WORKER_EXPORT_FRAME_IMAGES_H_

#include <optional>

#include "worker/export/job_context.h"

namespace swellgrid {

inline constexpr OutputSet kAnalysisOutputs = {v1::OUTPUT_ANALYSIS, v1::OUTPUT_ANALYSIS_OVERLAYS};

// Whether any of the frame's images is made from its pixels.
bool HasPictures(const JobContext& context, FrameIndex frame, const ComposedMask& mask);

// `lane` has composed `mask` and, if the frame HasPictures, has loaded it.
absl::Status WriteFrameImages(const JobContext& context, Lane& lane, FrameIndex frame,
                              const ComposedMask& mask, std::optional<Range> range);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_FRAME_IMAGES_H_
