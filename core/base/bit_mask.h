#ifndef SWELLGRID_CORE_BASE_BIT_MASK_H_
#define SWELLGRID_CORE_BASE_BIT_MASK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/image.h"

namespace swellgrid {

// The pixels of row `y` from `begin` up to, but not including, `end`.
struct PixelRun {
  uint16_t y = 0;
  uint16_t begin = 0;
  uint16_t end = 0;

  constexpr bool operator==(const PixelRun&) const = default;
};

// A set of a frame's pixels, one bit each. Pixel x of a row is bit x % 64 of its word x / 64; each row starts
// a new word, and the bits past its end are always clear.
class BitMask {
 public:
  BitMask() = default;
  explicit BitMask(Size size) : size_(size), words_(size.height * WordsPerRow(size)) {}

  static constexpr size_t WordsPerRow(Size size) { return (size.width + 63) / 64; }

  Size size() const { return size_; }
  std::span<const uint64_t> words() const { return words_; }
  std::span<uint64_t> words() { return words_; }
  const uint64_t* row(int y) const { return words_.data() + y * WordsPerRow(size_); }
  uint64_t* row(int y) { return words_.data() + y * WordsPerRow(size_); }

  bool Holds(int y, int x) const { return (row(y)[x >> 6] >> (x & 63) & 1) != 0; }
  void Add(int y, int x) { row(y)[x >> 6] |= uint64_t{1} << (x & 63); }
  void Add(PixelRun run);
  void Clear();

  // Row `y` from, or to, a byte per pixel. Any byte but zero is inside.
  void PackRow(int y, const uint8_t* bytes);
  void UnpackRow(int y, uint8_t inside, uint8_t* bytes) const;

  int64_t Count() const;
  // In raster order.
  std::vector<PixelRun> Runs() const;
  // All zeros if no pixel is inside.
  Box Bounds() const;

  bool operator==(const BitMask&) const = default;

 private:
  Size size_;
  std::vector<uint64_t> words_;
};

// What one frame's composed mask is made of: ((committed | paint_plus) & ~paint_minus | include) & ~exclude.
// A layer that the frame lacks is null.
struct MaskLayers {
  std::shared_ptr<const BitMask> committed;
  std::shared_ptr<const BitMask> paint_plus;
  std::shared_ptr<const BitMask> paint_minus;
  std::shared_ptr<const BitMask> include;
  std::shared_ptr<const BitMask> exclude;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_BIT_MASK_H_
