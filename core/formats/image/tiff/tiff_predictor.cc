#include "core/formats/image/tiff/tiff_predictor.h"

#include <tiff.h>

#include <cstring>
#include <utility>

#include "core/formats/image/samples.h"

namespace swellgrid {
namespace {

// The compiler's own vectors: 16 bytes need no dispatch, as every 64-bit processor has them.
template <typename T>
struct Lanes {
  using Vector [[gnu::vector_size(16)]] = T;
  static constexpr size_t kCount = 16 / sizeof(T);

  // Each lane plus all those before it.
  template <size_t kBy = 1, size_t... kLane>
  static Vector RunningSum(Vector lanes, std::index_sequence<kLane...> all) {
    if constexpr (kBy >= kCount) {
      return lanes;
    } else {
      return RunningSum<2 * kBy>(lanes + __builtin_shufflevector(Vector{}, lanes, (kCount + kLane - kBy)...),
                                 all);
    }
  }
};

// Adds to each sample the one that lies `step` before it.
template <typename T>
void AddUp(uint8_t* row, size_t bytes, size_t step) {
  using Vector = typename Lanes<T>::Vector;
  constexpr size_t kLanes = Lanes<T>::kCount;
  T* samples = reinterpret_cast<T*>(row);
  const size_t count = bytes / sizeof(T);
  size_t done = 0;
  T carried = 0;
  for (; step == 1 && done + kLanes <= count; done += kLanes) {
    Vector lanes;
    std::memcpy(&lanes, samples + done, sizeof(lanes));
    const Vector sums = Lanes<T>::RunningSum(lanes, std::make_index_sequence<kLanes>());
    lanes = sums + carried;
    std::memcpy(samples + done, &lanes, sizeof(lanes));
    carried += sums[kLanes - 1];
  }
  for (size_t first = done; first < done + step; ++first) {
    T sum = carried;
    for (size_t i = first; i < count; i += step) samples[i] = sum += samples[i];
  }
}

// The row holds every sample's highest byte, then every second highest, and so on.
template <typename T>
void JoinBytePlanes(uint8_t* row, size_t bytes) {
  thread_local Buffer scratch;
  const auto* planes = static_cast<uint8_t*>(std::memcpy(RoomIn(scratch, bytes).data(), row, bytes));
  const size_t count = bytes / sizeof(T);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    T sample = 0;
#pragma GCC unroll 8
    for (size_t plane = 0; plane < sizeof(T); ++plane) sample = sample << 8 | planes[plane * count + i];
    reinterpret_cast<T*>(row)[i] = sample;
  }
}

template <typename T>
void UndoPredictor(const TiffPage& page, MutableBytes rows) {
  const size_t row_bytes = page.chunk_row_bytes();
  for (size_t at = 0; at < rows.size(); at += row_bytes) {
    if (page.predictor == PREDICTOR_FLOATINGPOINT) {
      AddUp<uint8_t>(&rows[at], row_bytes, page.chunk_samples());
      JoinBytePlanes<T>(&rows[at], row_bytes);
    } else {
      AddUp<T>(&rows[at], row_bytes, page.chunk_samples());
    }
  }
}

}  // namespace

void UndoByteOrderAndPredictor(const TiffPage& page, MutableBytes rows) {
  if (page.bits % 8 != 0) return;
  if (page.swapped && page.predictor != PREDICTOR_FLOATINGPOINT) SwapBytes(page.bits / 8, rows);
  if (page.predictor <= PREDICTOR_NONE) return;
  (page.bits == 8    ? UndoPredictor<uint8_t>
   : page.bits == 16 ? UndoPredictor<uint16_t>
   : page.bits == 32 ? UndoPredictor<uint32_t>
                     : UndoPredictor<uint64_t>)(page, rows);
}

}  // namespace swellgrid
