// A zip file, open for reading. It may be shared between threads.

#ifndef SWELLGRID_CORE_PROJECT_ARCHIVE_H_
#define SWELLGRID_CORE_PROJECT_ARCHIVE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/file_system.h"

namespace swellgrid {

// An entry's inflated bytes, from first to last. For one thread at a time.
class EntryReader {
 public:
  virtual ~EntryReader() = default;

  // Fills `into`, or as much of it as there is left, and says how much. Damage is an error.
  virtual absl::StatusOr<size_t> Read(MutableBytes into) = 0;
};

class Archive {
 public:
  struct Entry {
    uint64_t size = 0;
    uint32_t crc = 0;
  };

  // Names use `/`, and leave out the top folder of a project that was unzipped and zipped again.
  static absl::StatusOr<std::shared_ptr<const Archive>> Open(FileSystem& files, const Path& path);

  const FileInfo& info() const;
  std::optional<Entry> Find(std::string_view name) const;
  // The archive must outlive the reader.
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenEntry(std::string_view name) const;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_ARCHIVE_H_
