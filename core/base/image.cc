#include "core/base/image.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace swellgrid {
namespace {

constexpr std::array<std::string_view, 8> kPixelTypeNames = {"uint8",  "int8",  "uint16",  "int16",
                                                             "uint32", "int32", "float32", "float64"};

}  // namespace

std::string ToString(Size size) { return fmt::format("{}×{}", size.height, size.width); }

std::string_view NameOf(PixelType type) { return kPixelTypeNames[static_cast<size_t>(type)]; }

std::optional<PixelType> PixelTypeNamed(std::string_view name) {
  const auto* found = std::find(kPixelTypeNames.begin(), kPixelTypeNames.end(), name);
  if (found == kPixelTypeNames.end()) return std::nullopt;
  return static_cast<PixelType>(found - kPixelTypeNames.begin());
}

}  // namespace swellgrid
