#include "worker/export/drawings.h"

#include "core/formats/image/writing/image_file.h"
#include "core/outputs/event/lineage_frame.h"
#include "core/outputs/layout.h"
#include "kernels/cpu/colour_png.h"
#include "worker/export/mask_sweep.h"

namespace swellgrid {

absl::Status WriteLineageImages(const JobContext& context, const TrackedEvent& tracked) {
  const FrameRange frames = context.event.frames;
  // By frame: the track and the component of each shape.
  std::vector<std::vector<std::pair<const Track*, int>>> shown(frames.size());
  for (size_t i = 0; i < tracked.shapes.size(); ++i) {
    const Track& track = tracked.lineage.tracks[i];
    int place = track.points[0].frame - frames.first;
    for (const TrackedShape& shape : tracked.shapes[i]) shown[place++].emplace_back(&track, shape.component);
  }
  std::vector<std::optional<Canvas>> canvases(SlotsOf(context));
  return SweepMasks(context, frames, [&](Lane& lane, const SweptFrame& swept) -> absl::Status {
    if (shown[swept.frame - frames.first].empty()) return absl::OkStatus();
    const auto timer = context.clock.Time(Stage::kRender);
    const Components components = FindComponents(swept.mask.composed);
    std::vector<std::vector<PixelRun>> runs(components.items.size());
    for (size_t i = 0; i < components.runs.size(); ++i)
      runs[components.of_run[i]].push_back(components.runs[i]);
    std::vector<TrackShape> shapes;
    for (const auto& [track, component] : shown[swept.frame - frames.first]) {
      shapes.push_back(
          {track, &track->points[swept.frame - track->points[0].frame], std::move(runs.at(component))});
    }
    SG_RETURN_IF_ERROR(context.frames.Load(lane, swept.frame, FrameLoader::Use::kLast));
    Buffer pixels;
    SG_ASSIGN_OR_RETURN(const FrameView background, GreyOf(lane, context.size(), pixels));
    std::optional<Canvas>& canvas = canvases[swept.slot];
    if (!canvas) canvas.emplace(context.size());
    DrawLineageFrame(background, shapes, *canvas);
    const ImageName name = NameOfImage(context.job.settings().layout(), v1::OUTPUT_LINEAGE_IMAGES,
                                       context.event, context.job.frames(), swept.frame);
    SG_ASSIGN_OR_RETURN(const auto file, context.folder.Create(v1::OUTPUT_LINEAGE_IMAGES, name.path));
    ImageWriter writer(*file, ImageFormat::kPng, {{context.size()}, 3});
    SG_RETURN_IF_ERROR(cpu::EncodeColourPng(canvas->row(0), context.size(),
                                            [&](Bytes piece) { return writer.Append(piece); }));
    return writer.Finish();
  });
}

}  // namespace swellgrid
