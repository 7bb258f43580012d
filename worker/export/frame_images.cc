#include "worker/export/frame_images.h"

#include "core/formats/image/writing/image_file.h"
#include "core/outputs/layout.h"

namespace swellgrid {
namespace {

struct Wanted {
  v1::Output output;
  Picture picture;
};

std::vector<Wanted> PicturesOf(const JobContext& context, FrameIndex frame, const ComposedMask& mask) {
  const v1::Output source = context.event.frames.Holds(frame) ? v1::OUTPUT_FRAMES : v1::OUTPUT_BASELINE;
  std::vector<Wanted> wanted = {{source, Picture::kSource},
                                {v1::OUTPUT_OVERLAYS, Picture::kOverlay},
                                {v1::OUTPUT_ANALYSIS, Picture::kAnalysis},
                                {v1::OUTPUT_ANALYSIS_OVERLAYS, Picture::kAnalysisOverlay}};
  std::erase_if(wanted, [&](Wanted one) {
    return !context.outputs.Has(one.output) || (IsOverlay(one.picture) && mask.composed_px == 0);
  });
  return wanted;
}

ImageName NameOf(const JobContext& context, v1::Output output, FrameIndex frame) {
  return NameOfImage(context.job.settings().layout(), output, context.event, context.job.frames(), frame);
}

absl::Status WritePicture(const JobContext& context, Lane& lane, FrameIndex frame, Wanted wanted,
                          std::optional<Range> range) {
  const auto writing = context.clock.Time(Stage::kWrite);
  const ImageName name = NameOf(context, wanted.output, frame);
  const FrameFormat format =
      wanted.picture == Picture::kSource ? context.frames.format() : FrameFormat{context.size()};
  SG_ASSIGN_OR_RETURN(const auto file, context.folder.Create(wanted.output, name.path));
  ImageWriter writer(*file, name.format, {format, IsOverlay(wanted.picture) ? 3 : 1});
  {
    const auto rendering = context.clock.Time(Stage::kRender);
    const Encoding encoding = name.format == ImageFormat::kPng ? Encoding::kPng : Encoding::kPixels;
    SG_RETURN_IF_ERROR(lane.Render(wanted.picture, encoding, range, [&](Bytes piece) {
      const auto appending = context.clock.Time(Stage::kWrite);
      return writer.Append(piece);
    }));
  }
  return writer.Finish();
}

absl::Status WriteMask(const JobContext& context, v1::Output output, FrameIndex frame, const BitMask& mask,
                       Box crop) {
  if (!context.outputs.Has(output)) return absl::OkStatus();
  const auto timer = context.clock.Time(Stage::kWrite);
  return context.folder.Write(output, NameOf(context, output, frame).path, EncodeMaskTiff(mask, crop));
}

}  // namespace

bool HasPictures(const JobContext& context, FrameIndex frame, const ComposedMask& mask) {
  return !PicturesOf(context, frame, mask).empty();
}

absl::Status WriteFrameImages(const JobContext& context, Lane& lane, FrameIndex frame,
                              const ComposedMask& mask, std::optional<Range> range) {
  for (const Wanted wanted : PicturesOf(context, frame, mask)) {
    SG_RETURN_IF_ERROR(WritePicture(context, lane, frame, wanted, range));
  }
  if (mask.composed_px > 0) {
    const Box whole = {0, 0, context.size().width, context.size().height};
    SG_RETURN_IF_ERROR(WriteMask(context, v1::OUTPUT_MASKS, frame, mask.composed, whole));
  }
  if (context.roi && mask.measured_px > 0) {
    SG_RETURN_IF_ERROR(
        WriteMask(context, v1::OUTPUT_CROPPED_MASKS, frame, mask.measured, context.roi_bounds));
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
