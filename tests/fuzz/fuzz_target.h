#ifndef SWELLGRID_TESTS_FUZZ_FUZZ_TARGET_H_
#define SWELLGRID_TESTS_FUZZ_FUZZ_TARGET_H_

#include <cstddef>
#include <cstdint>
#include <stdexcept>

// Each target defines it. It may refuse any input, but not crash on one.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace swellgrid {

// For what must hold whatever the input is.
inline void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_FUZZ_FUZZ_TARGET_H_
