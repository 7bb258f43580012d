// Discrete Fourier transforms of eight sequences at once, one in each vector lane. OpenCV's take one sequence
// at a time and are several times slower; FFTW's rounding depends on the processor and on its planner.

#ifndef SWELLGRID_KERNELS_CPU_FOURIER_H_
#define SWELLGRID_KERNELS_CPU_FOURIER_H_

#include <complex>
#include <vector>

namespace swellgrid::cpu {

// One element of each sequence.
struct alignas(64) ComplexLanes {
  static constexpr int kCount = 8;

  float re[kCount];
  float im[kCount];
};

// It may be shared between threads.
class Fourier {
 public:
  // Its length is the first from `least` on that has no prime factor but 2, 3 and 5.
  explicit Fourier(int least);

  int length() const { return static_cast<int>(roots_.size()); }
  // The forward transform, unscaled. Both arrays have `length` elements and are overwritten; the result is
  // in the one that is returned.
  ComplexLanes* Transform(ComplexLanes* values, ComplexLanes* spare) const;

 private:
  std::vector<int> radices_;
  std::vector<std::complex<float>> roots_;
};

}  // namespace swellgrid::cpu

#endif  // SWELLGRID_KERNELS_CPU_FOURIER_H_
