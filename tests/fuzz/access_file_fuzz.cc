// The input is an access file.

#include "core/service/access_file.h"
#include "tests/fuzz/fuzz_target.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto access = swellgrid::ParseAccess({reinterpret_cast<const char*>(data), size});
  if (!access.ok()) return 0;
  const auto again = swellgrid::ParseAccess(swellgrid::AccessText(*access));
  swellgrid::Require(again.ok() && *again == *access, "what was read can be written and read again");
  return 0;
}
