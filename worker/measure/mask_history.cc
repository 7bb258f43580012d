#include "worker/measure/mask_history.h"

#include <algorithm>
#include <utility>

namespace swellgrid {

void MaskHistory::Add(const BitMask& mask, int64_t area_px) {
  Frame& frame = frames_.emplace_back();
  if (area_px == 0) return;
  const uint64_t* now = mask.words().data();
  uint64_t *last = last_.words().data(), *changed = changed_.words().data();
  const size_t words = mask.words().size();
#pragma omp simd
  for (size_t i = 0; i < words; ++i) changed[i] = last[i] ^ now[i], last[i] = now[i];
  frame.changes = changed_.Runs();
  frame.changes.shrink_to_fit();
  int64_t changed_px = 0;
  for (const PixelRun run : frame.changes) changed_px += run.end - run.begin;
  frame.area_px = area_px;
  frame.gained_px = (changed_px + area_px - std::exchange(last_px_, area_px)) / 2;
}

void MaskHistory::Toggle(int frame, BitMask& mask) const {
  for (const PixelRun run : frames_[frame].changes) {
    uint64_t* words = mask.row(run.y);
    for (int begin = run.begin, end = 0; begin < run.end; begin = end) {
      end = std::min<int>(run.end, (begin | 63) + 1);
      words[begin >> 6] ^= ~uint64_t{0} >> (64 - (end - begin)) << (begin & 63);
    }
  }
}

}  // namespace swellgrid
