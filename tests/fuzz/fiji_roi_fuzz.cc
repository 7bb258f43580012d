// The input is a .roi file.

#include "core/formats/roi/fiji_roi.h"
#include "tests/fuzz/fuzz_target.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto roi = swellgrid::ParseFijiRoi({data, size});
  if (!roi.ok() || roi->kind != swellgrid::FijiRoi::Kind::kArea) return 0;
  const swellgrid::BitMask small = MaskOf(*roi, {20, 30}), large = MaskOf(*roi, {40, 70});
  for (int y = 0; y < 20; ++y) {
    for (int x = 0; x < 30; ++x)
      swellgrid::Require(small.Holds(y, x) == large.Holds(y, x), "the frame only cuts an area");
  }
  return 0;
}
