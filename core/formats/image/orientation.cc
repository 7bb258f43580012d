#include "core/formats/image/orientation.h"

#include <algorithm>
#include <utility>

#include "core/formats/image/tiff/tiff_tag.h"

namespace swellgrid {
namespace {

bool SwapsSides(int orientation) { return orientation >= 5 && orientation <= 8; }

// Upright pixel (y, x) is `corner[y * down + x * across]`. Blocks keep a transposed read in cache.
template <typename T>
void Gather(const T* corner, ptrdiff_t down, ptrdiff_t across, Size size, T* into) {
  constexpr int kBlock = 32;
  for (int top = 0; top < size.height; top += kBlock) {
    for (int left = 0; left < size.width; left += kBlock) {
      const int right = std::min(left + kBlock, size.width);
      for (ptrdiff_t y = top; y < std::min(top + kBlock, size.height); ++y) {
        for (int x = left; x < right; ++x) into[y * size.width + x] = corner[y * down + x * across];
      }
    }
  }
}

}  // namespace

FrameFormat Upright(FrameFormat stored, int orientation) {
  if (SwapsSides(orientation)) std::swap(stored.size.height, stored.size.width);
  return stored;
}

void TurnUpright(FrameView stored, int orientation, MutableBytes into) {
  const Size size = stored.format.size;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  ptrdiff_t down = from_bottom ? -size.width : size.width;
  ptrdiff_t across = from_right ? -1 : 1;
  if (SwapsSides(orientation)) std::swap(down, across);
  WithPixelType(stored.format.type, [&]<typename T>(T) {
    const T* corner = stored.row<T>(from_bottom ? size.height - 1 : 0) + (from_right ? size.width - 1 : 0);
    Gather(corner, down, across, Upright(stored.format, orientation).size, reinterpret_cast<T*>(into.data()));
  });
}

int ExifOrientation(Bytes exif) {
  constexpr uint16_t kOrientationTag = 274;
  Source source(exif.subspan(AsText(exif).starts_with(kExifSignature) ? kExifSignature.size() : 0));
  return static_cast<int>(ShortTag(source, 0, kOrientationTag).value_or(1));
}

}  // namespace swellgrid
