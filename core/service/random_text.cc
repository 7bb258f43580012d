#include "core/service/random_text.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/escaping.h"

namespace swellgrid {

std::string RandomText(size_t bytes) {
  std::string random(bytes, '\0');
  if (getentropy(random.data(), random.size()) != 0) std::abort();
  return absl::BytesToHexString(random);
}

}  // namespace swellgrid
