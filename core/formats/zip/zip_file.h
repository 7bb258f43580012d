// libzip, reading from wherever the bytes are. A ZipFile may be shared between threads: only the copying of
// compressed bytes takes its lock, so entries inflate side by side.

#ifndef SWELLGRID_CORE_FORMATS_ZIP_ZIP_FILE_H_
#define SWELLGRID_CORE_FORMATS_ZIP_ZIP_FILE_H_

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/formats/zip/entry_reader.h"

struct zip;

namespace swellgrid {

class ZipFile {
 public:
  // Fills all of its second argument from an offset. It is called by one thread at a time.
  using ReadAt = std::function<absl::Status(uint64_t, MutableBytes)>;

  struct Member {
    // In UTF-8.
    std::string name;
    uint64_t index = 0;
    ZipEntry entry;
  };

  static absl::StatusOr<std::unique_ptr<ZipFile>> Open(uint64_t size, ReadAt read_at);
  ~ZipFile();

  std::span<const Member> members() const { return members_; }

  // The zip file must outlive the readers.
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenInflated(const Member& member) const;
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenCompressed(const Member& member) const;

 private:
  class Source;
  class Reader;

  ZipFile(uint64_t size, ReadAt read_at);
  absl::StatusOr<std::unique_ptr<EntryReader>> OpenWith(const Member& member, uint32_t flags,
                                                        uint64_t size) const;

  mutable std::mutex mutex_;
  std::unique_ptr<Source> source_;
  zip* zip_ = nullptr;
  std::vector<Member> members_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_ZIP_ZIP_FILE_H_
