// The input is the first description of a TIFF file, as ImageJ or OME writes it.

#include "core/formats/image/tiff/tiff_description.h"
#include "tests/fuzz/fuzz_target.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto description = swellgrid::ParseTiffDescription({reinterpret_cast<const char*>(data), size});
  swellgrid::Require(description.images >= 1 && description.channels >= 1 && description.slices >= 1,
                     "counts are positive");
  return 0;
}
