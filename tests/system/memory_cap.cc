#include "tests/system/memory_cap.h"

#include <gtest/gtest.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SWELLGRID_SANITIZED
#endif
#endif

namespace swellgrid {

Ended SwellgridWithinOneGibibyte(const Arguments& arguments) {
#if defined(SWELLGRID_SANITIZED) || defined(__SANITIZE_ADDRESS__)
  [] { GTEST_SKIP() << "The memory cap was left off, as the sanitizer cannot start under it."; }();
  return Swellgrid(arguments);
#else
  Arguments words = {"-c", R"(ulimit -v 1048576 && exec "$0" "$@")", SWELLGRID_PROGRAM};
  words.insert(words.end(), arguments.begin(), arguments.end());
  // Each of the allocator's arenas reserves 64 MiB of addresses, and a large machine would have dozens.
  return Swellgrid(words, {.program = "/bin/sh", .environment = {"MALLOC_ARENA_MAX=2"}});
#endif
}

}  // namespace swellgrid
