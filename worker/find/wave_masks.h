// A wave's masks, each in its own frame's position.

#ifndef SWELLGRID_WORKER_FIND_WAVE_MASKS_H_
#define SWELLGRID_WORKER_FIND_WAVE_MASKS_H_

#include <vector>

#include "core/base/bit_mask.h"
#include "worker/find/find.h"

namespace swellgrid {

// It may be shared between threads.
class WaveMasks {
 public:
  // Both must outlive it.
  WaveMasks(const FilmFindings& findings, const WaveCandidate& wave);

  // The pixels of the region at which the wave has arrived by this frame.
  BitMask At(FrameIndex frame) const;

 private:
  const FilmFindings& findings_;
  const CellArrivals& arrivals_;
  // For each square between the centres of four cells, row by row: the seconds during which the front fills
  // it.
  std::vector<std::vector<Range>> fillings_;
  BitMask region_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_FIND_WAVE_MASKS_H_
