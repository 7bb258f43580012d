#include "core/base/buffer.h"

#include <sys/mman.h>

#include <new>

namespace swellgrid {

Buffer::Buffer(size_t size) : size_(size) {
  constexpr size_t kHugePage = 2 << 20;
  const size_t alignment = size >= kHugePage * 3 / 4 ? kHugePage : 64;
  const size_t rounded = (size + kSlack + alignment - 1) / alignment * alignment;
  data_.reset(static_cast<uint8_t*>(std::aligned_alloc(alignment, rounded)));
  if (!data_) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(data_.get(), rounded, MADV_HUGEPAGE);
}

}  // namespace swellgrid
