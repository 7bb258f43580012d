#ifndef SWELLGRID_CORE_BASE_PROCESS_FREED_MEMORY_H_
#define SWELLGRID_CORE_BASE_PROCESS_FREED_MEMORY_H_

#include <malloc.h>

namespace swellgrid {

// For the end of a step that held something for each of `frames` frames. The next step runs on another
// thread, and malloc keeps what one thread has freed for that thread, so without this the steps' memory adds
// up. It takes some milliseconds, which a short event would not repay.
inline void ReturnFreedMemory(int frames) {
  constexpr int kLeastFrames = 1000;
  if (frames >= kLeastFrames) malloc_trim(0);
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_PROCESS_FREED_MEMORY_H_
