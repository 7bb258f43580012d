#include "coordinator/admission/disk_estimate.h"

#include "core/base/image.h"
#include "core/outputs/layout.h"

namespace swellgrid {
namespace {

// Of the raw size, for camera frames. Masks, and overlays with three equal channels, are stated apart.
double Packed(ImageFormat format) {
  if (format == ImageFormat::kPng) return 0.7;
  return format == ImageFormat::kJpeg ? 0.4 : 1;
}

constexpr double kMaskBytesPerPixel = 0.01;
constexpr double kPackedOverlayBytesPerPixel = 1.3;
constexpr double kBlockBytes = 4096;
constexpr double kMetricBytes = 100'000;

}  // namespace

uint64_t EstimateEventBytes(const v1::ProjectPlan& plan, const Event& event, OutputSet outputs) {
  const v1::FrameTable& table = plan.frames();
  const double pixels = static_cast<double>(table.height()) * table.width();
  const double depth = SizeOf(PixelTypeNamed(table.pixel_type()).value_or(PixelType::kUint8));
  const int all_frames = event.baseline_and_frames().size();
  const auto packed = [&](v1::Output output) {
    return Packed(
        NameOfImage(plan.request().settings().layout(), output, event, table, event.frames.first).format);
  };
  const auto images = [&](int count, double bytes_per_pixel) {
    return count * (pixels * bytes_per_pixel + kBlockBytes);
  };
  double bytes = 0;
  for (const v1::Output output : outputs.List()) {
    switch (output) {
      case v1::OUTPUT_BASELINE:
        bytes += images(event.baseline.size(), depth * packed(v1::OUTPUT_FRAMES));
        break;
      case v1::OUTPUT_FRAMES:
        bytes += images(event.frames.size(), depth * packed(output));
        break;
      case v1::OUTPUT_ANALYSIS:
        bytes += images(all_frames, packed(output));
        break;
      case v1::OUTPUT_ANALYSIS_OVERLAYS:
      case v1::OUTPUT_OVERLAYS:
      case v1::OUTPUT_LINEAGE_IMAGES:
        bytes += images(event.frames.size(), packed(output) < 1 ? kPackedOverlayBytesPerPixel : 3);
        break;
      case v1::OUTPUT_MASKS:
      case v1::OUTPUT_CROPPED_MASKS:
      case v1::OUTPUT_PROJECT:
        bytes += images(event.frames.size(), kMaskBytesPerPixel);
        break;
      case v1::OUTPUT_CONTOUR_MAP:
      case v1::OUTPUT_ARRIVAL:
        bytes += images(1, kPackedOverlayBytesPerPixel) + kMetricBytes;
        break;
      default:
        bytes += kMetricBytes;
    }
  }
  return static_cast<uint64_t>(bytes);
}

uint64_t EstimateAssemblyBytes(const v1::ProjectPlan& plan, bool embeds) {
  constexpr uint64_t kRowBytes = 200;
  uint64_t bytes = kRowBytes * (plan.frames().frames_size() + 10 * plan.events_size());
  if (!OutputSet::Of(plan.outputs()).Has(v1::OUTPUT_PROJECT)) return bytes;
  bytes += plan.project().size();
  if (!embeds || plan.stack_embedded()) return bytes;
  for (const v1::SourceFile& file : plan.frames().files()) bytes += file.size();
  return bytes;
}

}  // namespace swellgrid
