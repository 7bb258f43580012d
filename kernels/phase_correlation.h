// The offset of one frame from another, as OpenCV defines phaseCorrelate without a window. It runs on the
// host with either back end, so that both shift frames alike.

#ifndef SWELLGRID_KERNELS_PHASE_CORRELATION_H_
#define SWELLGRID_KERNELS_PHASE_CORRELATION_H_

#include <span>

#include "core/base/buffer.h"
#include "core/base/image.h"
#include "kernels/cpu/fourier.h"

namespace swellgrid {

struct Correlation {
  // As in OpenCV, it is half a pixel more along a side whose padded length is odd.
  Point offset;
  // Near 1 where one frame is the other shifted, and near 0 where they have nothing in common.
  double response = 0;
};

// It keeps the first frame's spectrum, and may be shared between threads.
class PhaseCorrelator {
 public:
  PhaseCorrelator(Size size, std::span<const float> first);

  // `scratch` is the calling thread's, and is best kept from one frame to the next.
  Correlation Of(std::span<const float> frame, Buffer& scratch) const;

 private:
  // Views of a scratch buffer.
  struct Room {
    // The half of the spectrum that determines a real frame's: bands of eight rows, one row to a lane.
    cpu::ComplexLanes* bands;
    cpu::ComplexLanes* line;
    cpu::ComplexLanes* spare;
  };

  Room RoomIn(Buffer& scratch) const;
  cpu::ComplexLanes* BandOf(cpu::ComplexLanes* bands, int band) const;
  void TransformColumns(std::span<const float> frame, Room room) const;
  const cpu::ComplexLanes* SurfaceColumns(int left, Room room) const;
  Correlation PeakOf(Room room) const;

  const Size size_;
  const cpu::Fourier down_;
  const cpu::Fourier across_;
  const int band_count_;
  Buffer first_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_KERNELS_PHASE_CORRELATION_H_
