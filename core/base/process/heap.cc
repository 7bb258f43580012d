#include "core/base/process/heap.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>

namespace swellgrid {

void FitHeapsToAddressLimit() {
  if (rlimit addresses{}; getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<rlim_t>(addresses.rlim_cur >> 29, 1, 64)));
}

void ShareHeapsBetweenThreads() { mallopt(M_ARENA_MAX, 2); }

void KeepFreedBlocks(size_t block_bytes, size_t total_bytes) {
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(block_bytes));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(total_bytes));
}

void ReturnFreedMemory(int count) {
  constexpr int kLeastCount = 1000;
  if (count >= kLeastCount) malloc_trim(0);
}

}  // namespace swellgrid
