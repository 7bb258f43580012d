// Frames: one sample per pixel, row after row with no padding, in the host's byte order.

#ifndef SWELLGRID_CORE_BASE_IMAGE_H_
#define SWELLGRID_CORE_BASE_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/buffer.h"
#include "core/base/size_limits.h"

namespace swellgrid {

struct Size {
  int height = 0;
  int width = 0;

  constexpr size_t pixels() const { return static_cast<size_t>(height) * width; }
  constexpr bool operator==(const Size&) const = default;
};

// `1104×1608`, height first.
std::string ToString(Size size);

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  constexpr bool operator==(const Box&) const = default;
};

// Pixel centres are at whole numbers.
struct Point {
  float x = 0;
  float y = 0;

  constexpr bool operator==(const Point&) const = default;
};

enum class PixelType : uint8_t { kUint8, kInt8, kUint16, kInt16, kUint32, kInt32, kFloat32, kFloat64 };

// Calls `visit` with a zero of the C++ type.
template <typename Visit>
constexpr decltype(auto) WithPixelType(PixelType type, Visit&& visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type.
  switch (type) {
    case PixelType::kUint8:
      return visit(uint8_t{});
    case PixelType::kInt8:
      return visit(int8_t{});
    case PixelType::kUint16:
      return visit(uint16_t{});
    case PixelType::kInt16:
      return visit(int16_t{});
    case PixelType::kUint32:
      return visit(uint32_t{});
    case PixelType::kInt32:
      return visit(int32_t{});
    case PixelType::kFloat32:
      return visit(float{});
    case PixelType::kFloat64:
      break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return visit(double{});
}

constexpr size_t SizeOf(PixelType type) {
  return WithPixelType(type, [](auto zero) { return sizeof(zero); });
}

// NumPy's names: `uint8`, `float32`.
std::string_view NameOf(PixelType type);
std::optional<PixelType> PixelTypeNamed(std::string_view name);

struct FrameFormat {
  Size size;
  PixelType type = PixelType::kUint8;

  constexpr size_t row_bytes() const { return size.width * SizeOf(type); }
  constexpr size_t bytes() const { return size.height * row_bytes(); }
  constexpr bool operator==(const FrameFormat&) const = default;
};

// Pixels that something else owns.
struct FrameView {
  FrameFormat format;
  const uint8_t* data = nullptr;

  Bytes bytes() const { return {data, format.bytes()}; }
  template <typename T>
  const T* row(int y) const {
    return reinterpret_cast<const T*>(data) + static_cast<size_t>(y) * format.size.width;
  }
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_IMAGE_H_
