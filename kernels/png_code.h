// The deflate code in which both back ends write PNG rows.
//
// Camera noise leaves no long repeats to find, so none are sought. Every row takes PNG's "average" filter,
// and a picture is one block with one Huffman code, fitted to a sample of its rows. A grey byte is a literal.
// An overlay's pixel is three nearly equal bytes, so it is written as a three-byte match with the last pixel
// that had the same residuals, which halves the size.

#ifndef SWELLGRID_KERNELS_PNG_CODE_H_
#define SWELLGRID_KERNELS_PNG_CODE_H_

#include <cstdint>
#include <cstring>

#include "kernels/pixel_math.h"

namespace swellgrid {

inline constexpr uint8_t kAverageFilter = 3;
inline constexpr uint32_t kDeflateWindow = 32768;
// The code is fitted to about this many rows.
inline constexpr int kSampledRows = 24;
// No symbol's code is longer.
inline constexpr int kMaxCodeBits = 12;

// The 256 literals, the block's end and the match length of three; then the 30 classes of distance.
inline constexpr int kEndSymbol = 256;
inline constexpr int kMatchSymbol = 257;
inline constexpr int kFirstDistanceSymbol = 258;
inline constexpr int kSymbols = kFirstDistanceSymbol + 30;

SG_ELEMENT uint8_t Residual(uint8_t value, uint8_t left, uint8_t above) {
  return value - ((left & above) + ((left ^ above) >> 1));
}

// Names an overlay pixel's residuals. The high byte is near zero, so the keys in use lie close together.
SG_ELEMENT uint16_t OverlayKey(uint8_t red, uint8_t cyan) {
  return cyan | static_cast<uint8_t>(red - cyan) << 8;
}
SG_ELEMENT uint8_t CyanOf(uint16_t key) { return static_cast<uint8_t>(key); }
SG_ELEMENT uint8_t RedOf(uint16_t key) { return static_cast<uint8_t>(key + (key >> 8)); }

// A distance is written as its class and then some extra bits (RFC 1951, 3.2.5).
SG_ELEMENT int ExtraBitsOf(uint32_t distance) {
#ifdef __CUDA_ARCH__
  return 30 - __clz((distance - 1) | 2);
#else
  return 30 - __builtin_clz((distance - 1) | 2);
#endif
}

SG_ELEMENT int SymbolOf(uint32_t distance) {
  const int extra = ExtraBitsOf(distance);
  return kFirstDistanceSymbol + 2 * extra + static_cast<int>((distance - 1) >> extra);
}

// Bits to write, the first lowest.
struct Bits {
  uint64_t value = 0;
  uint32_t count = 0;

  SG_ELEMENT Bits Then(Bits next) const { return {value | next.value << count, count + next.count}; }
};

struct SymbolCounts {
  uint32_t of[kSymbols];
};

struct PngCode {
  // Each symbol's bits, above a byte that counts them.
  uint32_t entries[kSymbols];

  SG_ELEMENT Bits Of(int symbol) const { return {entries[symbol] >> 8, entries[symbol] & 255}; }

  // At most 1 + kMaxCodeBits + 13 bits.
  SG_ELEMENT Bits OfMatch(uint32_t distance) const {
    const uint32_t extra = ExtraBitsOf(distance);
    return Of(kMatchSymbol).Then(Of(SymbolOf(distance))).Then({(distance - 1) & ((1U << extra) - 1), extra});
  }

  SG_ELEMENT Bits OfOverlayLiterals(uint16_t key) const {
    return Of(RedOf(key)).Then(Of(CyanOf(key))).Then(Of(CyanOf(key)));
  }
};

// Gives every symbol a code, whether or not the sample had it. With `matches`, that of a match is one bit.
PngCode FitCode(const SymbolCounts& counts, bool matches);

// Packs bits into memory that has eight bytes to spare.
class BitWriter {
 public:
  explicit BitWriter(uint8_t* out) : out_(out) {}

  // At most 56 bits.
  SG_ELEMENT void Put(Bits bits) {
    pending_ = pending_.Then(bits);
    memcpy(out_, &pending_.value, sizeof pending_.value);
    out_ += pending_.count / 8;
    pending_ = {pending_.value >> (pending_.count & 56), pending_.count % 8};
  }

  // Where the whole bytes end, and how many bits of the next are taken.
  uint8_t* end() const { return out_; }
  uint32_t pending_bits() const { return pending_.count; }
  // Goes on at `out`, once the whole bytes have been taken away.
  void MoveTo(uint8_t* out) { out_ = out; }

 private:
  uint8_t* out_;
  Bits pending_;
};

// The zlib header and the block's description of `code`, which fit in kMaxHeaderBytes with the writer's spare
// bytes.
inline constexpr int kMaxHeaderBytes = 192;
void PutHeader(const PngCode& code, BitWriter& writer);

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_PNG_CODE_H_
