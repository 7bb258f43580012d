// The GPU's kernels. Each function queues its work on `stream` and returns. All pointers are to the device's
// memory.

#ifndef SWELLGRID_KERNELS_CUDA_KERNELS_H_
#define SWELLGRID_KERNELS_CUDA_KERNELS_H_

#include <cuda_runtime_api.h>

#include <cstdint>

#include "core/base/image.h"
#include "kernels/baseline_plan.h"
#include "kernels/outline_math.h"
#include "kernels/pixel_math.h"
#include "kernels/png_code.h"

namespace swellgrid::cuda {

constexpr unsigned BlocksFor(size_t items, size_t per_block) { return (items + per_block - 1) / per_block; }

// A BitMask's words.
struct MaskView {
  const uint64_t* words = nullptr;
  int per_row = 0;

  // The bits from pixel x to the end of its word.
  SG_ELEMENT uint64_t From(int y, int x) const { return words[y * per_row + (x >> 6)] >> (x & 63); }
};

// masks.cu

// A layer that the frame lacks is null, as is `roi` for the whole frame.
struct Layers {
  const uint64_t *committed, *paint_plus, *paint_minus, *include, *exclude, *roi;
};

// Adds the pixels of the two masks to counts[0] and counts[1].
void Compose(cudaStream_t stream, Layers layers, size_t words, uint64_t* composed, uint64_t* measured,
             uint32_t* counts);

// A flat ROI has a bit for each pixel with no gaps between rows, so that frames are read as whole vectors.
constexpr size_t FlatRoiWords(Size size) { return BlocksFor(size.pixels(), 32); }
// With no words, `roi` is the whole frame.
void FlattenRoi(cudaStream_t stream, MaskView roi, Size size, uint32_t* flat);
inline constexpr int kPartialSums = 512;
// The frame is read up to 15 bytes past its end.
void SumInRoi(cudaStream_t stream, FrameView frame, const uint32_t* flat_roi, double* partial_sums);

// cells.cu

// `columns` is room for a double for each column in each row of cells.
void CellMeans(cudaStream_t stream, FrameView frame, int cell_px, void* columns, float* means);

// analysis.cu

// A frame, and what is still to be done to it before it is stretched.
struct Chain {
  FrameView frame;
  bool smoothing = false;
  // Or null.
  const float* baseline = nullptr;
};

void ShiftBack(cudaStream_t stream, FrameView frame, Point offset, float* out);
// `medians` is room for one more than there are rows.
void RemoveBars(cudaStream_t stream, float* frame, Size size, float* medians);
// `out` is the first of `rows`.
void Process(cudaStream_t stream, Chain chain, Rows rows, float* out);
void Sample(cudaStream_t stream, Chain chain, const uint32_t* places, size_t count, float* out);
// Lowers keys[0] to the RankKey of the least value, and raises keys[1] to that of the greatest.
void FindRange(cudaStream_t stream, Chain chain, int32_t* keys);
void StretchToGrey(cudaStream_t stream, Chain chain, Range range, uint8_t* out);
// `band` holds `frames` planes of `pixels` each, and may be reordered.
void MedianOf(cudaStream_t stream, float* band, int frames, size_t pixels, const Comparator* network,
              int steps, float* out);

// pictures.cu

void PaintOverlay(cudaStream_t stream, const uint8_t* grey, MaskView mask, Size size, uint8_t* rgb);

// What the host learns of a PNG stream while it is made. It starts as zeros.
struct PngSums {
  SymbolCounts counts;
  // The two halves of the Adler-32, before its constant terms are added and its remainders taken.
  unsigned long long adler_low;
  unsigned long long adler_high;
  unsigned long long stream_bits;
};

inline constexpr uint32_t kAdlerModulus = 65521;

// A picture between its filter and its code. A grey token is a byte's residual. An overlay's is its pixel's
// key, below the distance to the last such pixel or zero.
struct Tokens {
  uint32_t* data = nullptr;
  int rows = 0;
  int per_row = 0;
  bool overlay = false;

  SG_ELEMENT int row_bytes() const { return 1 + per_row * (overlay ? 3 : 1); }
};

// `mask` counts only for an overlay's tokens. Fills all of `sums` but the stream's length.
void Tokenize(cudaStream_t stream, FrameView frame, MaskView mask, Tokens tokens, PngSums* sums);
// Writes the rows and the block's end after the `header_bits` that `out` has; the rest of it is zeros.
void PackTokens(cudaStream_t stream, Tokens tokens, const PngCode& code, uint32_t header_bits,
                uint32_t* row_bits, uint32_t* out, PngSums* sums);

// outlines.cu

struct PolygonAndPoints {
  BoxedPolygon polygon;
  const Point* points = nullptr;
  int count = 0;
};

void MeasureAdvances(cudaStream_t stream, const PolygonAndPoints* pairs, size_t count, double min_px,
                     Advance* advances);

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_KERNELS_H_
