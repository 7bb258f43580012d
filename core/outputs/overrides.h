#ifndef SWELLGRID_CORE_OUTPUTS_OVERRIDES_H_
#define SWELLGRID_CORE_OUTPUTS_OVERRIDES_H_

#include "core/project/project.h"
#include "core/trace/channel_choice.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

// The settings that stand in for a project's own values.
inline Overrides OverridesOf(const v1::Settings& settings) {
  Overrides overrides;
  if (settings.has_baseline_frames()) overrides.baseline_frames = settings.baseline_frames();
  if (settings.has_fps()) overrides.fps = settings.fps();
  if (settings.has_px_per_mm()) overrides.px_per_mm = settings.px_per_mm();
  overrides.fps_from_files = settings.fps_from_files();
  overrides.channel_number = settings.channel_number();
  overrides.desktop_rates = settings.layout() == v1::LAYOUT_DESKTOP;
  return overrides;
}

// Which channel of the trace is read, and the time of the first frame on its clock.
struct TraceChoice {
  ChannelChoice channel;
  double offset_sec = 0;
};

inline TraceChoice TraceChoiceOf(const std::optional<TraceAttachment>& attachment,
                                 const v1::Settings& settings) {
  const TraceAttachment attached = attachment.value_or(TraceAttachment{});
  return {{attached.channel_index, settings.trace_channel()},
          settings.has_trace_offset_sec() ? settings.trace_offset_sec() : attached.offset_sec};
}

inline TraceChoice TraceChoiceOf(const Project& project, const v1::Settings& settings) {
  return TraceChoiceOf(project.trace(), settings);
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_OUTPUTS_OVERRIDES_H_
