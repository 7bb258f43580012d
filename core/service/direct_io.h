// Reads and writes past the page cache, for bytes that only pass through this machine. Finding and clearing
// pages for them would cost more than all the rest of their transfer, and would push out files that are read
// again. Small stretches, and file systems that do not offer it, go through the cache.
//
// Each call changes its descriptor's flags for a while, so no other thread may use that descriptor.

#ifndef SWELLGRID_CORE_SERVICE_DIRECT_IO_H_
#define SWELLGRID_CORE_SERVICE_DIRECT_IO_H_

#include <cstdint>
#include <string>

#include "core/base/file_system.h"

namespace swellgrid {

// Through the cache.
absl::Status WriteAt(const Descriptor& file, const Path& path, uint64_t offset, Bytes bytes);
// The file must still be flushed to be safe from a crash.
absl::Status WriteDirectly(const Descriptor& file, const Path& path, uint64_t offset, Bytes bytes);
// A file that ends sooner is an error.
absl::StatusOr<std::string> ReadDirectly(const InputFile& file, uint64_t offset, size_t size);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_DIRECT_IO_H_
