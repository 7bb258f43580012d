#include "core/stack/fingerprint.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "core/stack/side_by_side.h"

namespace swellgrid {
namespace {

static_assert(std::endian::native == std::endian::little, "pixels are hashed as they lie in memory");

std::vector<FrameIndex> SampleFrames(int count) {
  constexpr int kSamples = 9;
  std::vector<FrameIndex> frames;
  frames.reserve(kSamples);
  for (int i = 0; i < std::min(count, kSamples); ++i) {
    frames.emplace_back(count <= kSamples ? i : static_cast<int>(std::nearbyint(i * (count - 1) / 8.0)));
  }
  return frames;
}

void AddPixels(FrameView frame, PixelType as, Sha256& digest) {
  if (as == frame.format.type) {
    digest.Add(frame.bytes());
    return;
  }
  WithPixelType(frame.format.type, [&]<typename T>(T) {
    std::array<float, kMaxFrameSide> floats;
    const int width = frame.format.size.width;
    for (int y = 0; y < frame.format.size.height; ++y) {
      const T* row = frame.row<T>(y);
#pragma omp simd
      for (int x = 0; x < width; ++x) floats[x] = static_cast<float>(row[x]);
      digest.Add(Bytes(reinterpret_cast<const uint8_t*>(floats.data()), width * sizeof(float)));
    }
  });
}

}  // namespace

Fingerprint::Fingerprint(int frame_count, std::string_view names_digest) : frame_count_(frame_count) {
  AddFile(fmt::format("{}{}", frame_count, names_digest));
}

void Fingerprint::AddFile(std::string_view part) { files_.Add(part); }

absl::Status Fingerprint::PartOf(Source& source, std::string& part) {
  static_assert(Source::kBlock == 4096);
  part.clear();
  part += std::to_string(source.size());
  SG_ASSIGN_OR_RETURN(const Bytes head, source.Head());
  part += AsText(head);
  if (source.size() == head.size()) return absl::OkStatus();
  SG_ASSIGN_OR_RETURN(const Bytes tail, source.Tail());
  part += AsText(tail);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Fingerprint::Finish(PixelType type, const Stack& stack) const {
  Sha256 digest = files_.Copy();
  const FrameFormat format = stack.format();
  const std::vector<FrameIndex> samples = SampleFrames(frame_count_);
  const std::array<Buffer, 2> frames = {Buffer(format.bytes()), Buffer(format.bytes())};
  SG_RETURN_IF_ERROR(stack.Read(samples[0], frames[0].bytes()));
  for (size_t i = 0; i < samples.size(); ++i) {
    digest.Add(
        fmt::format("{}{}({}, {})", samples[i].value(), NameOf(type), format.size.height, format.size.width));
    // One frame is hashed while the next is read.
    SG_RETURN_IF_ERROR(SideBySide(i + 1 < samples.size() ? 2 : 1, [&](size_t task) {
      if (task == 1) return stack.Read(samples[i + 1], frames[(i + 1) % 2].bytes());
      AddPixels({format, frames[i % 2].data()}, type, digest);
      return absl::OkStatus();
    }));
  }
  return digest.Finish();
}

absl::StatusOr<bool> Fingerprint::Matches(const Stack& stack, std::string_view expected) const {
  SG_ASSIGN_OR_RETURN(const std::string as_floats, Finish(PixelType::kFloat32, stack));
  if (as_floats == expected || stack.format().type == PixelType::kFloat32) return as_floats == expected;
  SG_ASSIGN_OR_RETURN(const std::string as_stored, Finish(stack.format().type, stack));
  return as_stored == expected;
}

}  // namespace swellgrid
