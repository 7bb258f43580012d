#include "worker/export/drawings.h"

#include <map>

#include "core/formats/image/writing/image_file.h"
#include "core/outputs/event/lineage_frame.h"
#include "core/outputs/layout.h"
#include "kernels/cpu/colour_png.h"
#include "worker/export/mask_sweep.h"
#include "worker/measure/components.h"

namespace swellgrid {
namespace {

// Of each of the mask's components.
std::map<PixelBox, std::vector<PixelRun>> RunsByBounds(const BitMask& mask) {
  const Components components = FindComponents(mask);
  std::vector<std::vector<PixelRun>> runs(components.items.size());
  for (size_t i = 0; i < components.runs.size(); ++i)
    runs[components.of_run[i]].push_back(components.runs[i]);
  std::map<PixelBox, std::vector<PixelRun>> by_bounds;
  for (size_t i = 0; i < runs.size(); ++i)
    by_bounds[PixelBox::Of(components.items[i].bounds)] = std::move(runs[i]);
  return by_bounds;
}

}  // namespace

absl::Status WriteLineageImages(const JobContext& context, const Lineage& lineage) {
  const FrameRange frames = context.event.frames;
  // By frame.
  std::vector<std::vector<const Track*>> shown(frames.size());
  for (const Track& track : lineage.tracks) {
    for (const TrackPoint& point : track.points) shown[point.frame - frames.first].push_back(&track);
  }
  std::vector<std::optional<Canvas>> canvases(SlotsOf(context));
  return SweepMasks(context, frames, [&](Lane& lane, const SweptFrame& swept) -> absl::Status {
    if (shown[swept.frame - frames.first].empty()) return absl::OkStatus();
    const auto timer = context.clock.Time(Stage::kRender);
    std::map<PixelBox, std::vector<PixelRun>> runs = RunsByBounds(swept.mask.composed);
    std::vector<TrackShape> shapes;
    for (const Track* track : shown[swept.frame - frames.first]) {
      const TrackPoint& point = track->points[swept.frame - track->points[0].frame];
      shapes.push_back({track, &point, std::move(runs.at(point.bounds))});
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
