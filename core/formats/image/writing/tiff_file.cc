#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "core/formats/image/writing/containers.h"

namespace swellgrid {
namespace {

enum class TiffCompression { kNone = 1, kDeflate = 8, kPackBits = 32773 };

// All of a TIFF file but its one strip, which follows.
std::string TiffHead(ImageShape shape, TiffCompression compression, size_t strip_bytes,
                     std::string_view description = {}, double px_per_unit = 1) {
  constexpr int kText = 2, kShort = 3, kLong = 4, kRational = 5, kMostTags = 14;
  constexpr uint32_t kResolutionAt = 8 + 2 + 12 * kMostTags + 4, kDepthsAt = kResolutionAt + 8,
                     kDescriptionAt = kDepthsAt + 6;
  const uint32_t strip_at = (kDescriptionAt + description.size()) / 16 * 16 + 16;
  const uint32_t depth = 8 * SizeOf(shape.format.type), channels = shape.channels;
  const uint32_t sample_format = WithPixelType(shape.format.type, []<typename T>(T) {
    return std::is_floating_point_v<T> ? 3 : (std::is_signed_v<T> ? 2 : 1);
  });
  std::string head("II*\0\x08\0\0\0", 8);
  const auto tag = [&head](uint32_t id, uint32_t type, uint32_t count, uint32_t value) {
    PutLittleEndian(head, id | type << 16, 4);
    PutLittleEndian(head, count, 4);
    PutLittleEndian(head, value, 4);
  };
  PutLittleEndian(head, description.empty() ? kMostTags - 1 : kMostTags, 2);
  tag(256, kLong, 1, shape.format.size.width);
  tag(257, kLong, 1, shape.format.size.height);
  tag(258, kShort, channels, channels == 1 ? depth : kDepthsAt);
  tag(259, kShort, 1, static_cast<uint32_t>(compression));
  tag(262, kShort, 1, channels == 1 ? 1 : 2);  // Black is zero, or RGB.
  if (!description.empty()) tag(270, kText, description.size() + 1, kDescriptionAt);
  tag(273, kLong, 1, strip_at);
  tag(277, kShort, 1, channels);
  tag(278, kLong, 1, shape.format.size.height);  // Rows in the strip.
  tag(279, kLong, 1, strip_bytes);
  tag(282, kRational, 1, kResolutionAt);
  tag(283, kRational, 1, kResolutionAt);
  tag(296, kShort, 1, 1);  // The resolution has no unit.
  tag(339, kShort, 1, sample_format);
  head.resize(kResolutionAt);  // No next page.
  const double denominator = px_per_unit == 1 ? 1 : std::clamp(std::floor(1e9 / px_per_unit), 1.0, 1e9);
  PutLittleEndian(head, std::lround(std::min(px_per_unit * denominator, 1e9)), 4);
  PutLittleEndian(head, std::lround(denominator), 4);
  for (int channel = 0; channel < 3; ++channel) PutLittleEndian(head, depth, 2);
  head += description;
  head.resize(strip_at);
  return head;
}

void PutPackedRun(std::string& out, int length, char value) {
  for (; length > 0; length -= 128) {
    out += static_cast<char>(1 - std::min(length, 128));
    out += value;
  }
}

}  // namespace

std::string PlainTiffHead(ImageShape shape) { return TiffHead(shape, TiffCompression::kNone, shape.bytes()); }

std::string EncodeMaskTiff(const BitMask& mask, Box crop) {
  const std::vector<PixelRun> runs = mask.Runs();
  auto run = std::find_if(runs.begin(), runs.end(), [&](const PixelRun& r) { return r.y >= crop.y; });
  const int right = crop.x + crop.width;
  std::string strip;
  for (int y = crop.y; y < crop.y + crop.height; ++y) {
    int x = crop.x;
    for (; run != runs.end() && run->y == y; ++run) {
      const int begin = std::clamp<int>(run->begin, x, right), end = std::clamp<int>(run->end, x, right);
      PutPackedRun(strip, begin - x, '\0');
      PutPackedRun(strip, end - begin, '\xff');
      x = end;
    }
    PutPackedRun(strip, right - x, '\0');
  }
  return TiffHead({{{crop.height, crop.width}}}, TiffCompression::kPackBits, strip.size()) + strip;
}

std::string EncodeMapTiff(Size size, std::string_view deflated, std::optional<double> px_per_mm,
                          double highest) {
  // ImageJ takes the resolution's unit and the range to display from here.
  const std::string description =
      fmt::format("ImageJ=1.11a\n{}min=0\nmax={}\n", px_per_mm ? "unit=mm\n" : "", highest);
  return TiffHead({{size, PixelType::kFloat32}}, TiffCompression::kDeflate, deflated.size(), description,
                  px_per_mm.value_or(1))
      .append(deflated);
}

}  // namespace swellgrid
