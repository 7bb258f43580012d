#ifndef SWELLGRID_WORKER_EXPORT_JOB_CONTEXT_H_
#define SWELLGRID_WORKER_EXPORT_JOB_CONTEXT_H_

#include <memory>

#include "core/outputs/outputs.h"
#include "core/outputs/staged_folder.h"
#include "core/project/project.h"
#include "worker/engine/engine.h"
#include "worker/export/frame_loader.h"
#include "worker/export/lane_pool.h"
#include "worker/export/stage_clock.h"

namespace swellgrid {

// What the passes over one event share.
struct JobContext {
  const v1::Job& job;
  OutputSet outputs;
  const Project& project;
  const Event& event;
  // Null where the event has none.
  std::shared_ptr<const BitMask> roi;
  Box roi_bounds;

  FileSystem& files;
  FrameLoader& frames;
  LanePool& lanes;
  StagedFolder& folder;
  StageClock& clock;
  JobControl& control;

  Size size() const { return frames.format().size; }
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_EXPORT_JOB_CONTEXT_H_
