#include "core/base/bit_mask.h"

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/bit_mask.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void PackBits(const uint8_t* bytes, int width, uint64_t* words) {
  const hn::CappedTag<uint8_t, 64> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  int x = 0;
  for (; x + 64 <= width; x += 64) {
    uint64_t word = 0;
    for (int lane = 0; lane < 64; lane += lanes) {
      uint64_t zeros = 0;
      hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, bytes + x + lane), hn::Zero(d)),
                        reinterpret_cast<uint8_t*>(&zeros));
      word |= zeros << lane;
    }
    words[x / 64] = ~word;
  }
  if (x == width) return;
  uint64_t word = 0;
  for (int bit = 0; x + bit < width; ++bit) word |= uint64_t{bytes[x + bit] != 0} << bit;
  words[x / 64] = word;
}

void UnpackBits(const uint64_t* words, int width, uint8_t inside, uint8_t* bytes) {
  const hn::CappedTag<uint8_t, 64> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  int x = 0;
  for (; x + lanes <= width; x += lanes) {
    const uint64_t bits = words[x / 64] >> (x % 64);
    const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
    hn::StoreU(hn::IfThenElseZero(mask, hn::Set(d, inside)), d, bytes + x);
  }
  for (; x < width; ++x) bytes[x] = (words[x / 64] >> (x % 64) & 1) != 0 ? inside : 0;
}

int64_t CountBits(const uint64_t* words, size_t count) {
  int64_t total = 0;
  for (size_t i = 0; i < count; ++i) total += __builtin_popcountll(words[i]);
  return total;
}

}  // namespace swellgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid {

HWY_EXPORT(PackBits);
HWY_EXPORT(UnpackBits);
HWY_EXPORT(CountBits);

void BitMask::Add(PixelRun run) {
  if (run.begin >= run.end) return;
  uint64_t* words = row(run.y);
  const int first = run.begin >> 6, last = (run.end - 1) >> 6;
  const uint64_t head = ~uint64_t{0} << (run.begin & 63), tail = ~uint64_t{0} >> (63 - ((run.end - 1) & 63));
  if (first == last) {
    words[first] |= head & tail;
    return;
  }
  words[first] |= head;
  std::fill(words + first + 1, words + last, ~uint64_t{0});
  words[last] |= tail;
}

void BitMask::Clear() { std::fill(words_.begin(), words_.end(), 0); }

void BitMask::PackRow(int y, const uint8_t* bytes) {
  HWY_DYNAMIC_DISPATCH(PackBits)(bytes, size_.width, row(y));
}

void BitMask::UnpackRow(int y, uint8_t inside, uint8_t* bytes) const {
  HWY_DYNAMIC_DISPATCH(UnpackBits)(row(y), size_.width, inside, bytes);
}

int64_t BitMask::Count() const { return HWY_DYNAMIC_DISPATCH(CountBits)(words_.data(), words_.size()); }

std::vector<PixelRun> BitMask::Runs() const {
  std::vector<PixelRun> runs;
  const int per_row = static_cast<int>(WordsPerRow(size_));
  for (int y = 0; y < size_.height; ++y) {
    const uint64_t* words = row(y);
    uint64_t inside = 0;  // All ones while a run is open.
    for (int i = 0; i < per_row; ++i) {
      if (words[i] == inside) continue;
      for (uint64_t edges = words[i] ^ (words[i] << 1 | (inside & 1)); edges != 0; edges &= edges - 1) {
        const auto x = static_cast<uint16_t>(i * 64 + std::countr_zero(edges));
        if (inside != 0) {
          runs.back().end = x;
        } else {
          runs.push_back({static_cast<uint16_t>(y), x, static_cast<uint16_t>(size_.width)});
        }
        inside = ~inside;
      }
    }
  }
  return runs;
}

Box BitMask::Bounds() const {
  const std::vector<PixelRun> runs = Runs();
  if (runs.empty()) return {};
  int left = size_.width, right = 0;
  for (const PixelRun& run : runs) {
    left = std::min<int>(left, run.begin);
    right = std::max<int>(right, run.end);
  }
  return {left, runs.front().y, right - left, runs.back().y - runs.front().y + 1};
}

}  // namespace swellgrid
#endif  // HWY_ONCE
