// The start of a NumPy .npy file, versions 1 to 3.

#ifndef SWELLGRID_CORE_FORMATS_NPY_NPY_HEADER_H_
#define SWELLGRID_CORE_FORMATS_NPY_NPY_HEADER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/formats/zip/entry_reader.h"

namespace swellgrid {

struct NpyHeader {
  // In bytes; the elements follow.
  uint64_t size = 0;
  std::vector<uint64_t> shape;
  bool fortran_order = false;
  // 1, 2, 4 or 8.
  int element_size = 1;
  // The bits of an element, loaded as it lies, that are all clear when it is zero: all but a float's sign.
  uint64_t value_bits = ~uint64_t{0};
};

// Leaves `reader` at the first element. Only booleans, integers and floats are taken.
absl::StatusOr<NpyHeader> ReadNpyHeader(EntryReader& reader);

// The header of an array of uint8 in C order.
std::string NpyHeaderText(const std::vector<int>& shape);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_NPY_NPY_HEADER_H_
