#include "core/formats/image/samples.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/image/samples.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Converts whole vectors of pixels, and says how many pixels that was. Takes planes, or 3 or 4 interleaved
// samples.
template <typename T, size_t kStep>
size_t LumaOfVectors([[maybe_unused]] const T* samples, [[maybe_unused]] ptrdiff_t channel_step,
                     [[maybe_unused]] size_t pixels, [[maybe_unused]] T* grey) {
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<T> narrow;
  const hn::Repartition<int32_t, decltype(narrow)> ints;
  const hn::Repartition<float, decltype(narrow)> floats;
  for (; i + hn::Lanes(narrow) <= pixels; i += hn::Lanes(narrow)) {
    hn::Vec<decltype(narrow)> red, green, blue;
    if constexpr (kStep == 1) {
      red = hn::LoadU(narrow, samples + i);
      green = hn::LoadU(narrow, samples + i + channel_step);
      blue = hn::LoadU(narrow, samples + i + 2 * channel_step);
    } else if constexpr (kStep == 3) {
      hn::LoadInterleaved3(narrow, samples + 3 * i, red, green, blue);
    } else {
      hn::Vec<decltype(narrow)> alpha;
      hn::LoadInterleaved4(narrow, samples + 4 * i, red, green, blue, alpha);
    }
    if (channel_step < 0) std::swap(red, blue);
    // Each 32-bit lane holds several pixels. Shifting them out and back in spares all shuffles.
    auto packed = hn::Zero(ints);
#pragma GCC unroll 4
    for (int shift = 0; shift < 32; shift += 8 * sizeof(T)) {
      const auto mask = hn::Set(ints, std::numeric_limits<T>::max());
      const auto r = hn::ConvertTo(floats, hn::And(hn::ShiftRightSame(hn::BitCast(ints, red), shift), mask));
      const auto g =
          hn::ConvertTo(floats, hn::And(hn::ShiftRightSame(hn::BitCast(ints, green), shift), mask));
      const auto b = hn::ConvertTo(floats, hn::And(hn::ShiftRightSame(hn::BitCast(ints, blue), shift), mask));
      const auto luma =
          hn::Add(hn::Add(hn::Mul(r, hn::Set(floats, 0.299F)), hn::Mul(g, hn::Set(floats, 0.587F))),
                  hn::Mul(b, hn::Set(floats, 0.114F)));
      packed = hn::Or(packed, hn::ShiftLeftSame(hn::ConvertTo(ints, luma), shift));
    }
    hn::StoreU(hn::BitCast(narrow, packed), narrow, grey + i);
  }
#endif
  return i;
}

template <typename T>
size_t LumaOfLayout(const SampleLayout& layout, const uint8_t* first, size_t pixels, uint8_t* into) {
  const T* samples = reinterpret_cast<const T*>(first);
  T* grey = reinterpret_cast<T*>(into);
  const ptrdiff_t step = layout.channel_step;
  if (layout.pixel_step == 1 && step > 0) return LumaOfVectors<T, 1>(samples, step, pixels, grey);
  if (step != 1 && step != -1) return 0;
  if (step < 0) samples -= 2;
  if (layout.pixel_step == 3) return LumaOfVectors<T, 3>(samples, step, pixels, grey);
  // The last pixel's fourth sample may lie before its colours, and so nothing after them.
  if (layout.pixel_step == 4 && pixels > 0) return LumaOfVectors<T, 4>(samples, step, pixels - 1, grey);
  return 0;
}

size_t VectorLuma(const SampleLayout& layout, const uint8_t* samples, size_t pixels, uint8_t* grey) {
  if (layout.type == PixelType::kUint8) return LumaOfLayout<uint8_t>(layout, samples, pixels, grey);
  if (layout.type == PixelType::kUint16) return LumaOfLayout<uint16_t>(layout, samples, pixels, grey);
  return 0;
}

}  // namespace swellgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid {
namespace {

HWY_EXPORT(VectorLuma);

template <typename T>
T Luma(T red, T green, T blue) {
  const float luma = (static_cast<float>(red) * 0.299F + static_cast<float>(green) * 0.587F) +
                     static_cast<float>(blue) * 0.114F;
  if constexpr (std::is_floating_point_v<T>) {
    return luma;
  } else {
    return static_cast<T>(
        std::clamp<double>(luma, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
}

template <typename T>
void MakeFinite(T* pixels, size_t count) {
  // Finite numbers times zero are zero, and the others are NaN.
  T zero = 0;
#pragma omp simd reduction(+ : zero)
  for (size_t i = 0; i < count; ++i) zero += pixels[i] * 0;
  if (zero == 0) return;

  thread_local Buffer scratch;
  scratch.Reserve(count * sizeof(T));
  T* finite = scratch.data<T>();
  T* end = std::copy_if(pixels, pixels + count, finite, [](T pixel) { return std::isfinite(pixel); });
  T median = 0;
  if (end != finite) {
    T* middle = finite + (end - finite) / 2;
    std::nth_element(finite, middle, end);
    median = (end - finite) % 2 == 1 ? *middle : *std::max_element(finite, middle) / 2 + *middle / 2;
  }
  std::replace_if(pixels, pixels + count, [](T pixel) { return !std::isfinite(pixel); }, median);
}

template <typename T>
void UnpackBits(const uint8_t* packed, int bits, bool is_signed, size_t count, T* samples) {
  const uint64_t mask = (uint64_t{1} << bits) - 1;
  const uint64_t sign = is_signed ? uint64_t{1} << (bits - 1) : 0;
  uint64_t held = 0;
  int held_bits = 0;
  for (size_t i = 0; i < count; ++i) {
    for (; held_bits < bits; held_bits += 8) held = held << 8 | *packed++;
    held_bits -= bits;
    samples[i] = static_cast<T>(((held >> held_bits & mask) ^ sign) - sign);
  }
}

}  // namespace

void ToGrey(const SampleLayout& layout, const uint8_t* samples, size_t pixels, uint8_t* grey) {
  if (!layout.luma && layout.pixel_step == 1) {
    std::memcpy(grey, samples, pixels * SizeOf(layout.type));
    return;
  }
  const size_t done = layout.luma ? HWY_DYNAMIC_DISPATCH(VectorLuma)(layout, samples, pixels, grey) : 0;
  WithPixelType(layout.type, [&, layout]<typename T>(T) {
    T* into = reinterpret_cast<T*>(grey);
    const T* from = reinterpret_cast<const T*>(samples);
    const size_t count = pixels;
    for (size_t i = done; i < count; ++i) {
      const T* pixel = from + i * layout.pixel_step;
      into[i] =
          layout.luma ? Luma(*pixel, pixel[layout.channel_step], pixel[2 * layout.channel_step]) : *pixel;
    }
  });
}

void SwapBytes(size_t sample_bytes, MutableBytes samples) {
  const size_t count = samples.size() / sample_bytes;
  if (sample_bytes == 2) {
    auto* words = reinterpret_cast<uint16_t*>(samples.data());
#pragma omp simd
    for (size_t i = 0; i < count; ++i) words[i] = words[i] << 8 | words[i] >> 8;
  } else if (sample_bytes == 4) {
    auto* words = reinterpret_cast<uint32_t*>(samples.data());
    for (size_t i = 0; i < count; ++i) words[i] = __builtin_bswap32(words[i]);
  } else if (sample_bytes == 8) {
    auto* words = reinterpret_cast<uint64_t*>(samples.data());
    for (size_t i = 0; i < count; ++i) words[i] = __builtin_bswap64(words[i]);
  }
}

void UnpackBits(const uint8_t* packed, int bits, bool is_signed, size_t count, uint8_t* samples) {
  if (bits == 8) {
    std::memcpy(samples, packed, count);
  } else if (bits < 8) {
    UnpackBits<uint8_t>(packed, bits, is_signed, count, samples);
  } else {
    auto* words = reinterpret_cast<uint16_t*>(samples);
    // What cameras pack: two samples in three bytes.
    for (; bits == 12 && !is_signed && count >= 2; count -= 2, packed += 3) {
      *words++ = packed[0] << 4 | packed[1] >> 4;
      *words++ = (packed[1] & 15) << 8 | packed[2];
    }
    UnpackBits(packed, bits, is_signed, count, words);
  }
}

bool LongIntegersToFloats(bool is_signed, MutableBytes samples) {
  constexpr int64_t kLargest = int64_t{1} << 53;
  for (size_t at = 0; at < samples.size(); at += sizeof(int64_t)) {
    int64_t whole = 0;
    std::memcpy(&whole, &samples[at], sizeof(whole));
    if (whole > kLargest || whole < (is_signed ? -kLargest : 0)) return false;
    const auto real = static_cast<double>(whole);
    std::memcpy(&samples[at], &real, sizeof(real));
  }
  return true;
}

void WidenHalfFloats(const uint8_t* halves, size_t count, uint8_t* floats) {
  for (size_t i = 0; i < count; ++i) {
    const uint32_t half = reinterpret_cast<const uint16_t*>(halves)[i];
    // In a float's place, the exponent and fraction lack only the difference of the two biases.
    const uint32_t shifted = (half & 0x7fff) << 13;
    const float size = (half & 0x7c00) == 0x7c00 ? std::bit_cast<float>(shifted | 0x7f800000)
                                                 : std::bit_cast<float>(shifted) * 0x1p112F;
    reinterpret_cast<float*>(floats)[i] = (half & 0x8000) != 0 ? -size : size;
  }
}

void MakeFinite(PixelType type, MutableBytes pixels) {
  WithPixelType(type, [&]<typename T>(T) {
    if constexpr (std::is_floating_point_v<T>)
      MakeFinite(reinterpret_cast<T*>(pixels.data()), pixels.size() / sizeof(T));
  });
}

}  // namespace swellgrid
#endif
