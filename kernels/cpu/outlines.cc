#include <vector>

#include "kernels/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/outlines.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swellgrid::cpu::HWY_NAMESPACE {

Advance AdvanceOf(OutlinePair pair, double min_px) {
  constexpr int kPoints = 16;
  std::vector<Extent> boxes;
  AppendBoxes(pair.before, boxes);
  const BoxedPolygon polygon{pair.before.data(), static_cast<int>(pair.before.size()), boxes.data()};
  const int count = static_cast<int>(pair.now.size());
  Advance advance;
  for (int first = 0; first < count; first += kPoints) {
    OutsideSearch<kPoints>(&pair.now[first], count - first).AddTo(advance, polygon, min_px);
  }
  return advance;
}

}  // namespace swellgrid::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swellgrid::cpu {

HWY_EXPORT(AdvanceOf);

Advance AdvanceOf(OutlinePair pair, double min_px) { return HWY_DYNAMIC_DISPATCH(AdvanceOf)(pair, min_px); }

}  // namespace swellgrid::cpu
#endif  // HWY_ONCE
