#include "kernels/cpu/fourier.h"

#include <array>
#include <cstddef>
#include <numbers>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fourier.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, ComplexLanes::kCount> kTag;

struct Complex {
  decltype(hn::Zero(kTag)) re, im;
};

HWY_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex operator*(Complex a, float b) {
  return {a.re * hn::Set(kTag, b), a.im * hn::Set(kTag, b)};
}

HWY_INLINE Complex operator*(Complex a, std::complex<float> b) {
  const auto re = hn::Set(kTag, b.real()), im = hn::Set(kTag, b.imag());
  return {a.re * re - a.im * im, a.re * im + a.im * re};
}

HWY_INLINE Complex PlusI(Complex a, Complex b) { return {a.re - b.im, a.im + b.re}; }
HWY_INLINE Complex MinusI(Complex a, Complex b) { return {a.re + b.im, a.im - b.re}; }

// The transforms of two to five elements.

HWY_INLINE std::array<Complex, 2> Butterfly(Complex a, Complex b) { return {a + b, a - b}; }

HWY_INLINE std::array<Complex, 3> Butterfly(Complex a, Complex b, Complex c) {
  const Complex middle = a - (b + c) * 0.5F, side = (b - c) * (std::numbers::sqrt3_v<float> / 2);
  return {a + (b + c), MinusI(middle, side), PlusI(middle, side)};
}

HWY_INLINE std::array<Complex, 4> Butterfly(Complex a, Complex b, Complex c, Complex d) {
  return {(a + c) + (b + d), MinusI(a - c, b - d), (a + c) - (b + d), PlusI(a - c, b - d)};
}

HWY_INLINE std::array<Complex, 5> Butterfly(Complex a, Complex b, Complex c, Complex d, Complex e) {
  constexpr float kCos72 = 0.30901699F, kCos144 = -0.80901699F, kSin72 = 0.95105652F, kSin144 = 0.58778525F;
  const Complex near = a + (b + e) * kCos72 + (c + d) * kCos144,
                far = a + (b + e) * kCos144 + (c + d) * kCos72;
  const Complex near_side = (b - e) * kSin72 + (c - d) * kSin144,
                far_side = (b - e) * kSin144 - (c - d) * kSin72;
  return {a + (b + e) + (c + d), MinusI(near, near_side), MinusI(far, far_side), PlusI(far, far_side),
          PlusI(near, near_side)};
}

HWY_INLINE Complex LoadFrom(const ComplexLanes& from, size_t lane) {
  return {hn::Load(kTag, from.re + lane), hn::Load(kTag, from.im + lane)};
}

HWY_INLINE void StoreTo(ComplexLanes& to, size_t lane, Complex value) {
  hn::Store(value.re, kTag, to.re + lane);
  hn::Store(value.im, kTag, to.im + lane);
}

// One pass of Stockham's algorithm, which needs no reordering. `done` is the product of the earlier radices.
template <size_t... k>
void PassOf(const ComplexLanes* from, ComplexLanes* to, const std::complex<float>* roots, size_t length,
            size_t done) {
  constexpr size_t kRadix = sizeof...(k);
  const size_t apart = length / kRadix;
  for (size_t group = 0; group < apart; group += done) {
    for (size_t i = 0; i < done; ++i) {
      for (size_t lane = 0; lane < ComplexLanes::kCount; lane += hn::Lanes(kTag)) {
        const auto sums = Butterfly(LoadFrom(from[group + i + k * apart], lane)...);
        (StoreTo(to[kRadix * group + i + k * done], lane, k == 0 ? sums[k] : sums[k] * roots[k * group]),
         ...);
      }
    }
  }
}

void Pass(int radix, const ComplexLanes* from, ComplexLanes* to, const std::complex<float>* roots,
          size_t length, size_t done) {
  constexpr std::array kPasses = {PassOf<0, 1>, PassOf<0, 1, 2>, PassOf<0, 1, 2, 3>, PassOf<0, 1, 2, 3, 4>};
  kPasses[radix - 2](from, to, roots, length, done);
}

}  // namespace swellgrid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::cpu {

HWY_EXPORT(Pass);

Fourier::Fourier(int least) {
  int length = least;
  for (;; ++length) {
    radices_.clear();
    int rest = length;
    for (const int radix : {5, 4, 3, 2}) {
      for (; rest % radix == 0; rest /= radix) radices_.push_back(radix);
    }
    if (rest == 1) break;
  }
  for (int i = 0; i < length; ++i) roots_.emplace_back(std::polar(1.0, -2 * std::numbers::pi * i / length));
}

ComplexLanes* Fourier::Transform(ComplexLanes* values, ComplexLanes* spare) const {
  size_t done = 1;
  for (const int radix : radices_) {
    HWY_DYNAMIC_DISPATCH(Pass)(radix, values, spare, roots_.data(), roots_.size(), done);
    std::swap(values, spare);
    done *= radix;
  }
  return values;
}

}  // namespace swellgrid::cpu
#endif  // HWY_ONCE
