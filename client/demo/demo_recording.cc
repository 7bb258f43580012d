#include "client/demo/demo_recording.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "client/demo/demo_slice.h"
#include "core/project/writing/project_builder.h"

namespace swellgrid {
namespace {

// Calls `visit` with each pixel of tissue that the wave has reached by the event's frame, from 0, and how far
// it is behind the front.
template <typename Visit>
void ForReached(const RecordingPlan& plan, const DemoSlice& slice, Point origin, int event_frame,
                Visit visit) {
  if (event_frame < 0) return;
  const double px_per_mm = DemoSlice::PxPerMm(plan.size);
  const double radius = (event_frame + 1) * plan.speed_um_per_sec / 1000 / plan.fps * px_per_mm;
  for (int y = 0; y < plan.size.height; ++y) {
    const double dy = y - origin.y;
    if (std::abs(dy) > radius) continue;
    for (int x = 0; x < plan.size.width; ++x) {
      const double dx = x - origin.x, squared = dx * dx + dy * dy;
      if (squared > radius * radius || !slice.tissue().Holds(y, x)) continue;
      visit(y, x, (radius - std::sqrt(squared)) / px_per_mm);
    }
  }
}

// Tissue brightens as the front passes, and then recovers.
absl::Status WriteFrames(FileSystem& files, const RecordingPlan& plan, const DemoRecording& recording,
                         DemoSlice& slice) {
  for (const RecordedWave& wave : recording.waves) {
    for (int k = -plan.baseline_frames; k < plan.event_frames; ++k) {
      cv::Mat1f change(plan.size.height, plan.size.width, 0.0F);
      ForReached(plan, slice, wave.origin, k, [&](int y, int x, double mm_behind) {
        const double swelling =
            (0.3 + 0.7 * std::min(mm_behind / 0.2, 1.0)) / (1 + mm_behind * mm_behind / 2);
        change(y, x) = static_cast<float>(0.22 * swelling);
      });
      SG_RETURN_IF_ERROR(slice.WriteFrame(files, recording.stack, wave.frames.first.value() + k + 1, change));
    }
  }
  return absl::OkStatus();
}

// It follows the slice's surface, just inside it.
Polygon RoiOf(Size size) {
  Polygon outline;
  for (int corner = 0; corner < 24; ++corner) {
    const double angle = corner * std::numbers::pi / 12;
    outline.push_back({std::floor(size.width * (0.5 + 0.45 * std::cos(angle))),
                       std::floor(size.height * (0.5 + 0.44 * std::sin(angle)))});
  }
  return outline;
}

}  // namespace

absl::StatusOr<DemoRecording> WriteRecording(FileSystem& files, const Path& folder,
                                             const RecordingPlan& plan) {
  DemoSlice slice(plan.size, plan.seed);
  const int period = plan.baseline_frames + plan.event_frames;
  DemoRecording recording{folder / "recording.swell", folder / "frames", plan.events * period,
                          DemoSlice::PxPerMm(plan.size)};
  for (int i = 0; i < plan.events; ++i) {
    recording.waves.push_back(
        {NewEventId(i),
         i < std::ssize(plan.labels) ? plan.labels[i] : fmt::format("SD {}", i + 1),
         {FrameIndex(i * period + plan.baseline_frames), FrameIndex((i + 1) * period - 1)},
         slice.NewOrigin(i)});
  }
  SG_RETURN_IF_ERROR(files.MakeFolders(recording.stack));
  SG_RETURN_IF_ERROR(WriteFrames(files, plan, recording, slice));

  NewProject project{.input_dir = "frames",
                     .frame_count = recording.frame_count,
                     .format = {plan.size},
                     .fps = plan.fps,
                     .px_per_mm = recording.px_per_mm,
                     .roi = RoiOf(plan.size)};
  for (const RecordedWave& wave : recording.waves) {
    const auto mask_at = [&](FrameIndex frame) {
      BitMask mask(plan.size);
      ForReached(plan, slice, wave.origin, frame - wave.frames.first,
                 [&](int y, int x, double) { mask.Add(y, x); });
      return mask;
    };
    project.events.push_back({.label = wave.label,
                              .frames = wave.frames,
                              .baseline_frames = plan.baseline_frames,
                              .mask_at = mask_at});
  }
  SG_ASSIGN_OR_RETURN(const auto file, files.Create(recording.project));
  SG_RETURN_IF_ERROR(BuildProject(project, *file));
  SG_RETURN_IF_ERROR(file->Close());
  return recording;
}

}  // namespace swellgrid
