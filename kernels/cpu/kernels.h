// The CPU's kernels. Each is compiled for several instruction sets, and Highway picks one at run time.

#ifndef SWELLGRID_KERNELS_CPU_KERNELS_H_
#define SWELLGRID_KERNELS_CPU_KERNELS_H_

#include <span>
#include <vector>

#include "kernels/backend.h"
#include "kernels/baseline_plan.h"

namespace swellgrid::cpu {

// masks.cc

void Compose(const MaskLayers& layers, const BitMask* roi, ComposedMask& mask);
double SumOver(FrameView frame, std::span<const PixelRun> runs);

// cells.cc

void CellMeans(FrameView frame, int cell_px, Buffer& scratch, float* means);

// analysis.cc

// A frame, or its rows from `first_row` on, and what is still to be done to it before it is stretched.
struct Chain {
  FrameView frame;
  int first_row = 0;
  bool smoothing = false;
  // The whole frame's, or null.
  const float* baseline = nullptr;
};

// What a frame's rows are evened by. It has no rows without bar denoise.
struct Bars {
  std::vector<float> row_medians;
  float median_of_rows = 0;
};

// Shifts `frame` back by `offset` into `out` and, with `bar_denoise`, evens its rows.
Bars Level(FrameView frame, Point offset, bool bar_denoise, float* out);
// The same for `rows` of a frame whose bars are known. `frame` begins at `first_row`, and `out` is the first
// of `rows`.
void LevelRows(FrameView frame, int first_row, Point offset, const Bars& bars, Rows rows, float* out);
// `out` is the first of `rows`.
void Process(const Chain& chain, Rows rows, float* out);
Range RangeOf(const Chain& chain);
void StretchToGrey(const Chain& chain, Range range, uint8_t* out);
// `out` is the whole frame's.
void MedianOf(std::span<const Chain> frames, std::span<const Comparator> network, Rows rows, float* out);

// pictures.cc

// Memory that a lane keeps from one picture to the next.
struct PictureScratch {
  Buffer piece;
  Buffer rows;
  Buffer codes;
  Buffer last_seen;
};

// With a `mask`, the frame is 8-bit and the picture is its overlay.
absl::Status Encode(FrameView frame, const BitMask* mask, Encoding encoding, PictureScratch& scratch,
                    const PictureSink& sink);

// outlines.cc

Advance AdvanceOf(OutlinePair pair, double min_px);

}  // namespace swellgrid::cpu

#endif  // SWELLGRID_KERNELS_CPU_KERNELS_H_
