// All that the program tells malloc. Each setting holds for the whole process.

#ifndef SWELLGRID_CORE_BASE_PROCESS_HEAP_H_
#define SWELLGRID_CORE_BASE_PROCESS_HEAP_H_

#include <cstddef>

namespace swellgrid {

// Each thread's own heap reserves 64 MiB of addresses, so under `ulimit -v` threads must share heaps. For the
// start of the program.
void FitHeapsToAddressLimit();

// For a process of many threads that mostly wait, each of which would keep what it freed in a heap of its
// own.
void ShareHeapsBetweenThreads();

// Keeps freed blocks of up to `block_bytes` for reuse, to a total of `total_bytes`. By default large blocks
// go back to the kernel, which must then map and clear them again.
void KeepFreedBlocks(size_t block_bytes, size_t total_bytes);

// For the end of a step that held something for each of `count` frames or tracks. The next step runs on
// another thread, and malloc keeps what one thread has freed for that thread, so without this the steps'
// memory adds up. It takes some milliseconds, which a short event would not repay.
void ReturnFreedMemory(int count);

// That cannot reach what lies free at the end of a thread's heap, which may be tens of megabytes. While one
// of these lives for as large a `count`, such memory goes back as it is freed. It is for short steps that
// pass long lists from thread to thread: a loop that takes and frees a frame's pixels would be slowed.
class PromptFreeing {
 public:
  explicit PromptFreeing(int count);
  PromptFreeing(const PromptFreeing&) = delete;
  PromptFreeing& operator=(const PromptFreeing&) = delete;
  ~PromptFreeing();

 private:
  const bool active_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_PROCESS_HEAP_H_
