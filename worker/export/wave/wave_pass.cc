#include "worker/export/wave/wave_pass.h"

#include <algorithm>

#include "core/results/signal_frames.h"
#include "worker/science/science.h"

namespace swellgrid {
namespace {

// The event does not rest on these frames, so a damaged one is left out, and `damage` names the first.
absl::Status ReadFrames(const JobContext& context, std::span<const FrameIndex> frames, const TakeFrame& take,
                        std::string& damage) {
  std::vector<absl::Status> statuses(frames.size());
  SG_RETURN_IF_ERROR(context.lanes.ForEach(static_cast<int>(frames.size()), [&](Lane& lane, int i) {
    const absl::StatusOr<FrameView> pixels = context.frames.Read(lane, frames[i], FrameLoader::Use::kLast);
    const auto timer = context.clock.Time(Stage::kMeasure);
    if (pixels.ok()) take(frames[i], *pixels);
    statuses[i] = pixels.status();
    return absl::IsInvalidArgument(statuses[i]) ? absl::OkStatus() : statuses[i];
  }));
  for (const absl::Status& status : statuses) {
    if (damage.empty()) damage = Message(status);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunWavePass(const JobContext& context, const MaskHistory& masks, LightSamples& light,
                         EventResults& results) {
  const auto timer = context.clock.Time(Stage::kMeasure);
  std::vector<FrameIndex> extra = ExtraSignalFrames(context.event, context.job.frames().frame_count());
  std::erase_if(extra, [&](FrameIndex frame) {
    return !std::ranges::binary_search(context.job.read_frames(), frame.value());
  });
  std::string damage;
  SG_RETURN_IF_ERROR(
      MeasureWave({context.event, context.job.settings(), masks, context.roi.get(), light, extra,
                   [&](std::span<const FrameIndex> frames, const TakeFrame& take) {
                     return ReadFrames(context, frames, take, damage);
                   }},
                  results.measurements, results.findings));
  if (!damage.empty())
    results.notices.push_back(
        "the wave's time course leaves out frames beyond the event that cannot be read: " + damage);
  if (context.job.has_trace()) {
    SG_ASSIGN_OR_RETURN(results.findings.dc_shift,
                        MeasureTrace(context.files, context.job, context.project, context.event));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
