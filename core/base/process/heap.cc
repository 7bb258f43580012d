#include "core/base/process/heap.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <mutex>

namespace swellgrid {
namespace {

constexpr int kLeastCount = 1000;

struct Thresholds {
  void Apply() const {
    mallopt(M_MMAP_THRESHOLD, static_cast<int>(block_bytes));
    mallopt(M_TRIM_THRESHOLD, prompt > 0 ? 256 << 10 : static_cast<int>(total_bytes));
  }

  void CountPrompt(int more) {
    const std::scoped_lock lock(mutex);
    prompt += more;
    Apply();
  }

  std::mutex mutex;
  // By itself malloc raises them as far as this, but it stops once either has been set.
  size_t block_bytes = 32 << 20;
  size_t total_bytes = 64 << 20;
  // How many PromptFreeing are active.
  int prompt = 0;
};

Thresholds thresholds;

}  // namespace

void FitHeapsToAddressLimit() {
  if (rlimit addresses{}; getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<rlim_t>(addresses.rlim_cur >> 29, 1, 64)));
}

void ShareHeapsBetweenThreads() { mallopt(M_ARENA_MAX, 2); }

void KeepFreedBlocks(size_t block_bytes, size_t total_bytes) {
  const std::scoped_lock lock(thresholds.mutex);
  thresholds.block_bytes = block_bytes;
  thresholds.total_bytes = total_bytes;
  thresholds.Apply();
}

void ReturnFreedMemory(int count) {
  if (count >= kLeastCount) malloc_trim(0);
}

PromptFreeing::PromptFreeing(int count) : active_(count >= kLeastCount) {
  if (active_) thresholds.CountPrompt(1);
}

PromptFreeing::~PromptFreeing() {
  if (active_) thresholds.CountPrompt(-1);
}

}  // namespace swellgrid
