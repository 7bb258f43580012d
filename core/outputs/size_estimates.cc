#include "core/outputs/size_estimates.h"

#include "core/base/image.h"
#include "core/outputs/layout.h"

namespace swellgrid {
namespace {

constexpr double kMaskBytesPerPixel = 0.01;
// An overlay's three channels are nearly equal.
constexpr double kPackedOverlayBytesPerPixel = 1.3;
constexpr double kDiskBlockBytes = 4096;

// The share of a camera frame's raw size that its file takes.
double PackedShare(const OutputOfEvent& of) {
  const ImageFormat format =
      NameOfImage(of.layout, of.output, of.event, of.frames, of.event.frames.first).format;
  if (format == ImageFormat::kPng) return 0.7;
  return format == ImageFormat::kJpeg ? 0.4 : 1;
}

double ImageBytes(const OutputOfEvent& of, double bytes_per_pixel) {
  return bytes_per_pixel * of.frames.height() * of.frames.width() + kDiskBlockBytes;
}

double SourceImageBytes(const OutputOfEvent& of) {
  const PixelType type = PixelTypeNamed(of.frames.pixel_type()).value_or(PixelType::kUint8);
  return ImageBytes(of, PackedShare(of) * SizeOf(type));
}

}  // namespace

double BaselineBytes(const OutputOfEvent& of) { return of.event.baseline.size() * SourceImageBytes(of); }

double FramesBytes(const OutputOfEvent& of) { return of.event.frames.size() * SourceImageBytes(of); }

double AnalysisBytes(const OutputOfEvent& of) {
  return of.event.baseline_and_frames().size() * ImageBytes(of, PackedShare(of));
}

double OverlaysBytes(const OutputOfEvent& of) {
  return of.event.frames.size() * ImageBytes(of, PackedShare(of) < 1 ? kPackedOverlayBytesPerPixel : 3);
}

double MasksBytes(const OutputOfEvent& of) {
  return of.event.frames.size() * ImageBytes(of, kMaskBytesPerPixel);
}

double MapBytes(const OutputOfEvent& of) {
  return ImageBytes(of, kPackedOverlayBytesPerPixel) + SmallFilesBytes(of);
}

double FiguresBytes(const OutputOfEvent& /*of*/) { return 8e6; }

double MovieBytes(const OutputOfEvent& /*of*/) { return 5e6; }

double SmallFilesBytes(const OutputOfEvent& /*of*/) { return 100'000; }

}  // namespace swellgrid
