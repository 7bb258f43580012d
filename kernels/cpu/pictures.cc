#include <libdeflate.h>

#include <algorithm>
#include <cstring>

#include "core/base/status.h"
#include "kernels/cpu/colour_png.h"
#include "kernels/cpu/kernels.h"
#include "kernels/png_code.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pictures.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A piece goes to the sink at this size: large enough for a cheap write, small enough to be still in cache.
constexpr size_t kPieceBytes = 256 << 10;

// The red and the cyan of row `y`. It writes whole vectors, past the row's end.
void TintRow(FrameView frame, const BitMask& mask, int y, uint8_t* red, uint8_t* cyan) {
  const int width = frame.format.size.width;
  const auto* grey = frame.row<uint8_t>(y);
  std::memcpy(red, grey, width);
  std::memcpy(cyan, grey, width);
  const hn::CappedTag<uint8_t, 64> d;
  for (int x = 0; x < width; x += 64) {
    const uint64_t word = mask.row(y)[x / 64];
    if (word == 0) continue;
    HWY_ALIGN uint8_t tinted_red[64], tinted_cyan[64];
#pragma omp simd
    for (int i = 0; i < 64; ++i) {
      tinted_red[i] = TintedRed(red[x + i]);
      tinted_cyan[i] = TintedCyan(red[x + i]);
    }
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      const uint64_t bits = word >> i;
      const auto inside = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
      const auto plain = hn::LoadU(d, red + x + i);
      hn::StoreU(hn::IfThenElse(inside, hn::Load(d, tinted_red + i), plain), d, red + x + i);
      hn::StoreU(hn::IfThenElse(inside, hn::Load(d, tinted_cyan + i), plain), d, cyan + x + i);
    }
  }
}

// It writes whole vectors, past the row's end.
void Interleave(const uint8_t* red, const uint8_t* cyan, int width, uint8_t* rgb) {
  const hn::CappedTag<uint8_t, 64> d;
  for (size_t x = 0; x < width; x += hn::Lanes(d)) {
    const auto both = hn::LoadU(d, cyan + x);
    hn::StoreInterleaved3(hn::LoadU(d, red + x), both, both, d, rgb + 3 * x);
  }
}

// Cuts zeroed rows out of a buffer, each with zeros before it and room for whole vectors after.
class RowCutter {
 public:
  RowCutter(Buffer& buffer, size_t total_bytes) {
    buffer.Reserve(total_bytes + 16 * kMargin);
    next_ = static_cast<uint8_t*>(std::memset(buffer.data(), 0, total_bytes + 16 * kMargin));
  }

  uint8_t* Cut(size_t bytes) { return std::exchange(next_, next_ + bytes / 64 * 64 + kMargin) + 64; }

 private:
  static constexpr size_t kMargin = 384;
  uint8_t* next_;
};

absl::Status EncodeOverlayPixels(FrameView frame, const BitMask& mask, PictureScratch& scratch,
                                 const PictureSink& sink) {
  const auto [height, width] = frame.format.size;
  RowCutter rows(scratch.rows, 2 * width);
  uint8_t *red = rows.Cut(width), *cyan = rows.Cut(width);
  scratch.piece.Reserve(kPieceBytes + 3 * width);
  size_t filled = 0;
  for (int y = 0; y < height; ++y) {
    TintRow(frame, mask, y, red, cyan);
    Interleave(red, cyan, width, scratch.piece.data() + filled);
    filled += 3 * width;
    if (filled < kPieceBytes && y + 1 < height) continue;
    SG_RETURN_IF_ERROR(sink(scratch.piece.bytes().first(std::exchange(filled, 0))));
  }
  return absl::OkStatus();
}

// `step` is the bytes of a pixel; that many zeros stand before `row`.
void Filter(const uint8_t* row, const uint8_t* above, int count, int step, uint8_t* out) {
#pragma omp simd
  for (int x = 0; x < count; ++x) out[x] = Residual(row[x], row[x - step], above[x]);
}

// A table's entry: at most 26 bits, above six that count them.
uint32_t Packed(Bits bits) { return bits.value << 6 | bits.count; }
Bits Unpacked(uint32_t entry) { return {entry >> 6, entry & 63}; }

// GreyRows, OverlayRows and ColourRows give EncodePng a picture's rows. Take(y) follows Take(y - 1); Filtered
// is then the row as zlib sees it; Count or Put turns it into symbols.
class GreyRows {
 public:
  static constexpr bool kMatches = false;

  GreyRows(FrameView frame, PictureScratch& scratch) : frame_(frame), count_(frame.format.row_bytes()) {
    RowCutter rows(scratch.rows, 3 * count_);
    row_ = rows.Cut(count_), above_ = rows.Cut(count_), filtered_ = rows.Cut(count_);
    filtered_[-1] = kAverageFilter;
    scratch.codes.Reserve(65536 * sizeof(uint32_t));
    pairs_ = scratch.codes.data<uint32_t>();
  }

  void Take(int y) {
    std::swap(row_, above_);
    if (y == 0) std::memset(above_, 0, count_);
    if (frame_.format.type == PixelType::kUint8) {
      std::memcpy(row_, frame_.row<uint8_t>(y), count_);
      return;
    }
    const auto* samples = frame_.row<uint16_t>(y);
    auto* big_endian = reinterpret_cast<uint16_t*>(row_);
    const int width = frame_.format.size.width;
#pragma omp simd
    for (int x = 0; x < width; ++x) big_endian[x] = samples[x] << 8 | samples[x] >> 8;
  }

  Bytes Filtered() {
    Filter(row_, above_, count_, static_cast<int>(SizeOf(frame_.format.type)), filtered_);
    return {filtered_ - 1, filtered_ + count_};
  }

  void Count(SymbolCounts& counts) const {
    for (int x = 0; x < count_; ++x) ++counts.of[filtered_[x]];
  }

  void Adopt(const PngCode& code) {
    uint32_t* pairs = pairs_;
    for (int second = 0; second < 256; ++second, pairs += 256) {
      const uint32_t bits = code.Of(second).value, count = code.Of(second).count;
#pragma omp simd
      for (int first = 0; first < 256; ++first) {
        const uint32_t entry = code.entries[first], length = entry & 255;
        pairs[first] = (entry >> 8 | bits << length) << 6 | (length + count);
      }
    }
  }

  BitWriter Put(const PngCode& code, BitWriter writer) const {
    const auto* two = reinterpret_cast<const uint16_t*>(filtered_);
    const uint32_t* pairs = pairs_;
    const int quads = count_ / 4;
#pragma GCC unroll 4
    for (int i = 0; i < quads; ++i)
      writer.Put(Unpacked(pairs[two[2 * i]]).Then(Unpacked(pairs[two[2 * i + 1]])));
    for (int x = 4 * quads; x < count_; ++x) writer.Put(code.Of(filtered_[x]));
    return writer;
  }

 private:
  FrameView frame_;
  int count_;
  uint8_t *row_, *above_, *filtered_;
  // The code of every two bytes.
  uint32_t* pairs_;
};

// A pixel's three bytes are written as a match with the last pixel that had the same key.
class MatchingRows {
 public:
  static constexpr bool kMatches = true;

  void Count(SymbolCounts& counts) {
    for (int x = 0; x < width_; ++x) {
      const uint32_t distance = Distance(last_seen_, keys_[x], place_ + 3 * x);
      ++counts.of[distance <= kDeflateWindow ? SymbolOf(distance) : filtered_[3 * x + 1]];
    }
  }

  void Adopt(const PngCode& code) {
    place_ += kDeflateWindow;  // Puts the sample out of reach.
    for (uint32_t first = 1; first <= kDeflateWindow; first += 1U << ExtraBitsOf(first)) {
      const Bits bits = code.OfMatch(first);
      const uint32_t entry = Packed(bits), count = 1U << ExtraBitsOf(first),
                     shift = 6 + bits.count - ExtraBitsOf(first);
      uint32_t* matches = matches_ + first;
#pragma omp simd
      for (uint32_t extra = 0; extra < count; ++extra) matches[extra] = entry + (extra << shift);
    }
  }

 protected:
  // `more_bytes` may be cut from `rows_` afterwards.
  MatchingRows(int width, size_t more_bytes, PictureScratch& scratch)
      : width_(width), rows_(scratch.rows, 5 * width + more_bytes) {
    keys_ = reinterpret_cast<uint16_t*>(rows_.Cut(2 * width_));
    filtered_ = rows_.Cut(3 * width_);
    filtered_[-1] = kAverageFilter;
    scratch.codes.Reserve((kDeflateWindow + 1) * sizeof(uint32_t));
    matches_ = scratch.codes.data<uint32_t>();
    scratch.last_seen.Reserve(65536 * sizeof(uint32_t));
    last_seen_ = scratch.last_seen.data<uint32_t>();
    std::fill_n(last_seen_, 65536, 0);
  }

  static uint32_t Distance(uint32_t* last_seen, uint16_t key, uint32_t place) {
    return place - std::exchange(last_seen[key], place);
  }

  int width_;
  RowCutter rows_;
  uint8_t* filtered_;
  uint16_t* keys_;
  // The code of a match at each distance, and the place in the stream of each key's last pixel.
  uint32_t *matches_, *last_seen_;
  // Of the row's first pixel. It starts a window past the zeros in `last_seen_`.
  uint32_t place_ = kDeflateWindow;
};

class OverlayRows : public MatchingRows {
 public:
  OverlayRows(FrameView frame, const BitMask& mask, PictureScratch& scratch)
      : MatchingRows(frame.format.size.width, 6 * frame.format.size.width, scratch),
        frame_(frame),
        mask_(mask) {
    for (uint8_t** row : {&red_, &cyan_, &red_above_, &cyan_above_, &red_residuals_, &cyan_residuals_})
      *row = rows_.Cut(width_);
  }

  void Take(int y) {
    std::swap(red_, red_above_);
    std::swap(cyan_, cyan_above_);
    if (y == 0) {
      std::memset(red_above_, 0, width_);
      std::memset(cyan_above_, 0, width_);
    }
    TintRow(frame_, mask_, y, red_, cyan_);
  }

  Bytes Filtered() {
    uint8_t *red = red_residuals_, *cyan = cyan_residuals_;
    uint16_t* keys = keys_;
    const int width = width_;
    Filter(red_, red_above_, width, 1, red);
    Filter(cyan_, cyan_above_, width, 1, cyan);
#pragma omp simd
    for (int x = 0; x < width; ++x) keys[x] = OverlayKey(red[x], cyan[x]);
    Interleave(red, cyan, width, filtered_);
    place_ += 1 + 3 * width;
    return {filtered_ - 1, filtered_ + 3 * width};
  }

  BitWriter Put(const PngCode& code, BitWriter writer) {
    const uint32_t* matches = matches_;
    uint32_t* last_seen = last_seen_;
    const auto bits_of = [&](uint16_t key, uint32_t distance) {
      return distance <= kDeflateWindow ? Unpacked(matches[distance]) : code.OfOverlayLiterals(key);
    };
    const uint16_t *key = keys_, *end = keys_ + width_;
    uint32_t place = place_;
#pragma GCC unroll 2
    for (; key < end - 1; key += 2, place += 6) {
      const uint32_t first = Distance(last_seen, key[0], place),
                     second = Distance(last_seen, key[1], place + 3);
      if (HWY_LIKELY((first | second) < kDeflateWindow)) {
        writer.Put(Unpacked(matches[first]).Then(Unpacked(matches[second])));
      } else {
        writer.Put(bits_of(key[0], first));
        writer.Put(bits_of(key[1], second));
      }
    }
    if (key < end) writer.Put(bits_of(*key, Distance(last_seen, *key, place)));
    return writer;
  }

 private:
  FrameView frame_;
  const BitMask& mask_;
  uint8_t *red_, *cyan_, *red_above_, *cyan_above_, *red_residuals_, *cyan_residuals_;
};

// Any colours. Most pixels are grey or evenly tinted, so their three residuals are nearly equal.
class ColourRows : public MatchingRows {
 public:
  ColourRows(const uint32_t* pixels, int width, PictureScratch& scratch)
      : MatchingRows(width, 8 * width, scratch), pixels_(pixels) {
    zeros_ = rows_.Cut(4 * width), residuals_ = rows_.Cut(4 * width);
  }

  void Take(int y) {
    row_ = reinterpret_cast<const uint8_t*>(pixels_ + static_cast<size_t>(y) * width_);
    above_ = y == 0 ? zeros_ : row_ - 4 * width_;
  }

  Bytes Filtered() {
    const int width = width_;
    for (int i = 0; i < 4; ++i) residuals_[i] = Residual(row_[i], 0, above_[i]);
    Filter(row_ + 4, above_ + 4, 4 * (width - 1), 4, residuals_ + 4);
    const hn::CappedTag<uint8_t, 64> d;
    for (size_t x = 0; x < width; x += hn::Lanes(d)) {
      hn::Vec<decltype(d)> blue, green, red, unused;
      hn::LoadInterleaved4(d, residuals_ + 4 * x, blue, green, red, unused);
      hn::StoreInterleaved3(red, green, blue, d, filtered_ + 3 * x);
    }
    const auto* residuals = reinterpret_cast<const uint32_t*>(residuals_);
    uint16_t* keys = keys_;
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      const uint32_t green = residuals[x] >> 8 & 255;
      const uint32_t red = ((residuals[x] >> 16) - green + 8) & 255, blue = (residuals[x] - green + 8) & 255;
      keys[x] = (red | blue) < 16 ? green | red << 8 | blue << 12 : kNoKey;
    }
    place_ += 1 + 3 * width;
    return {filtered_ - 1, filtered_ + 3 * width};
  }

  BitWriter Put(const PngCode& code, BitWriter writer) {
    const uint32_t* matches = matches_;
    uint32_t* last_seen = last_seen_;
    const auto bits_of = [&](const uint16_t* key, uint32_t distance) {
      if (distance <= kDeflateWindow && *key != kNoKey) return Unpacked(matches[distance]);
      const uint8_t* rgb = filtered_ + 3 * (key - keys_);
      return code.Of(rgb[0]).Then(code.Of(rgb[1])).Then(code.Of(rgb[2]));
    };
    const uint16_t *key = keys_, *end = keys_ + width_;
    uint32_t place = place_;
#pragma GCC unroll 2
    for (; key < end - 1; key += 2, place += 6) {
      const uint16_t first_key = key[0], second_key = key[1];
      const uint32_t first = Distance(last_seen, first_key, place),
                     second = Distance(last_seen, second_key, place + 3);
      if (HWY_LIKELY((first | second) < kDeflateWindow && first_key != kNoKey && second_key != kNoKey)) {
        writer.Put(Unpacked(matches[first]).Then(Unpacked(matches[second])));
      } else {
        writer.Put(bits_of(key, first));
        writer.Put(bits_of(key + 1, second));
      }
    }
    if (key < end) writer.Put(bits_of(key, Distance(last_seen, *key, place)));
    return writer;
  }

 private:
  // For residuals too far apart for a key to name them.
  static constexpr uint16_t kNoKey = 0;

  const uint32_t* pixels_;
  const uint8_t *row_ = nullptr, *above_ = nullptr;
  uint8_t *zeros_, *residuals_;
};

template <typename PictureRows>
absl::Status EncodePng(PictureRows rows, Size size, Buffer& piece, const PictureSink& sink) {
  SymbolCounts counts{};
  for (int y = 1; y < size.height; y += size.height / kSampledRows + 1) {
    rows.Take(y - 1);
    rows.Take(y);
    rows.Filtered();
    rows.Count(counts);
  }
  const PngCode code = FitCode(counts, PictureRows::kMatches);
  rows.Adopt(code);

  piece.Reserve(kPieceBytes + kMaxHeaderBytes + (3 * size.width + 1) * kMaxCodeBits / 8);
  BitWriter writer(piece.data());
  PutHeader(code, writer);
  uint32_t adler = 1;
  for (int y = 0; y < size.height; ++y) {
    if (writer.end() >= piece.data() + kPieceBytes) {
      SG_RETURN_IF_ERROR(sink({piece.data(), writer.end()}));
      writer.MoveTo(piece.data());
    }
    rows.Take(y);
    const Bytes filtered = rows.Filtered();
    adler = libdeflate_adler32(adler, filtered.data(), filtered.size());
    writer.Put(code.Of(kAverageFilter));
    writer = rows.Put(code, writer);
  }
  writer.Put(code.Of(kEndSymbol));
  writer.Put({0, -writer.pending_bits() % 8});
  writer.Put({__builtin_bswap32(adler), 32});
  return sink({piece.data(), writer.end()});
}

absl::Status Encode(FrameView frame, const BitMask* mask, Encoding encoding, PictureScratch& scratch,
                    const PictureSink& sink) {
  const Size size = frame.format.size;
  if (encoding == Encoding::kPixels) {
    return mask != nullptr ? EncodeOverlayPixels(frame, *mask, scratch, sink) : sink(frame.bytes());
  }
  return mask != nullptr ? EncodePng(OverlayRows(frame, *mask, scratch), size, scratch.piece, sink)
                         : EncodePng(GreyRows(frame, scratch), size, scratch.piece, sink);
}

absl::Status EncodeColourPng(const uint32_t* pixels, Size size, const PictureSink& sink) {
  PictureScratch scratch;
  return EncodePng(ColourRows(pixels, size.width, scratch), size, scratch.piece, sink);
}

}  // namespace swellgrid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::cpu {

HWY_EXPORT(Encode);
HWY_EXPORT(EncodeColourPng);

absl::Status EncodeColourPng(const uint32_t* pixels, Size size, const PictureSink& sink) {
  return HWY_DYNAMIC_DISPATCH(EncodeColourPng)(pixels, size, sink);
}

absl::Status Encode(FrameView frame, const BitMask* mask, Encoding encoding, PictureScratch& scratch,
                    const PictureSink& sink) {
  return HWY_DYNAMIC_DISPATCH(Encode)(frame, mask, encoding, scratch, sink);
}

}  // namespace swellgrid::cpu
#endif  // HWY_ONCE
