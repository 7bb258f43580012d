#ifndef SWELLGRID_CORE_BASE_NUMBERS_REVERSED_BITS_H_
#define SWELLGRID_CORE_BASE_NUMBERS_REVERSED_BITS_H_

#include <cstdint>

namespace swellgrid {

// The lowest `count` bits, at most 16, in the other order. Deflate writes its Huffman codes so.
constexpr uint32_t ReversedBits(uint32_t bits, int count) {
  bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
  bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
  bits = (bits & 0x0F0F) << 4 | (bits >> 4 & 0x0F0F);
  return ((bits & 0xFF) << 8 | bits >> 8) >> (16 - count);
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_NUMBERS_REVERSED_BITS_H_
