#include "core/stack/recording/frame_file.h"

#include "core/formats/image/description/stated_values.h"
#include "core/formats/image/writing/image_file.h"
#include "core/formats/zip/memory_file.h"

namespace swellgrid {
namespace {

std::string NameWithTime(int frame, double seconds) {
  return fmt::format("frame_{:07}_at_{:.6f}s.tif", frame, seconds);
}

}  // namespace

absl::StatusOr<FrameFile> FrameAsFile(const v1::FrameTable& table, FrameIndex frame, FrameView pixels) {
  const double time = table.frames(frame.value() - table.first_frame()).time();
  MemoryFile file;
  ImageWriter writer(file, ImageFormat::kTiff, {pixels.format});
  SG_RETURN_IF_ERROR(writer.Append(pixels.bytes()));
  SG_RETURN_IF_ERROR(writer.Finish());
  if (table.timing() == v1::TIMING_RECORDED)
    return FrameFile{NameWithTime(frame.value(), time), std::move(file.contents())};
  const double number = table.timing() == v1::TIMING_COUNTED ? time : frame.value();
  return FrameFile{fmt::format("frame_{:07.0f}.tif", number), std::move(file.contents())};
}

std::optional<double> SecondsInName(std::string_view name) {
  const std::optional<double> frame = NumberAfter(name, "frame_"), seconds = NumberAfter(name, "_at_");
  const bool ours = frame && seconds && name == NameWithTime(*frame == 0 ? 0 : CountOf(frame), *seconds);
  return ours ? seconds : std::nullopt;
}

}  // namespace swellgrid
