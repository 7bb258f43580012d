// The one way from an event's pipeline to the estimators in this folder.

#ifndef SWELLGRID_WORKER_SCIENCE_SCIENCE_H_
#define SWELLGRID_WORKER_SCIENCE_SCIENCE_H_

#include <functional>
#include <span>

#include "core/base/file_system.h"
#include "core/project/project.h"
#include "core/results/findings.h"
#include "swellgrid/v1/job.pb.h"
#include "worker/measure/mask_history.h"
#include "worker/science/signal/light_samples.h"

namespace swellgrid {

// The scale that sets the estimators' lengths: the event's, or else a guess from a usual field of view.
double WorkingScale(const Event& event, Size frame);

using TakeFrame = std::function<void(FrameIndex, FrameView)>;

struct WaveEvidence {
  const Event& event;
  const v1::Settings& settings;
  const MaskHistory& masks;
  // Null for the whole frame.
  const BitMask* roi = nullptr;
  // It has the event's OwnSignalFrames, and gains those of `extra_frames` that are wanted.
  LightSamples& light;
  std::span<const FrameIndex> extra_frames;
  // Hands over the frames that can be read, perhaps side by side.
  std::function<absl::Status(std::span<const FrameIndex>, const TakeFrame&)> read;
};

// Adds the arrival map to `measurements`, which has the masks' faults, and the wave's spread, signal, timing
// and regions to `findings`.
absl::Status MeasureWave(const WaveEvidence& evidence, Measurements& measurements, Findings& findings);

// `job` has a trace. One that changed since admission, or cannot be read, is an error.
absl::StatusOr<DcShift> MeasureTrace(FileSystem& files, const v1::Job& job, const Project& project,
                                     const Event& event);

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_SCIENCE_SCIENCE_H_
