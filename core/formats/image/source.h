// The bytes of one file of a stack, whether it lies on disk or was inflated from a project.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_SOURCE_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_SOURCE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;

  auto operator<=>(const ByteRange&) const = default;
};

// For one thread at a time. Small reads are served from two cached blocks, so a header costs one system call.
// Its errors, like the decoders', give the cause only: the caller adds the file's name.
class Source {
 public:
  static constexpr size_t kBlock = 4096;

  explicit Source(std::shared_ptr<const InputFile> file)
      : file_(std::move(file)), size_(file_->info().size) {}
  // `contents` must outlive the source.
  explicit Source(Bytes contents) : contents_(contents), size_(contents.size()) {}

  uint64_t size() const { return size_; }
  bool in_memory() const { return !file_; }
  uint64_t bytes_read() const { return bytes_read_; }
  // The first read that failed on disk. A parser may have taken it for the absence of what it looked for.
  const absl::Status& disk_error() const { return disk_error_; }
  // From now on, adds to `ranges` whatever is read from disk.
  void Watch(std::vector<ByteRange>& ranges) { watched_ = &ranges; }
  bool Holds(uint64_t offset, uint64_t length) const { return offset <= size_ && length <= size_ - offset; }

  absl::Status ReadAt(uint64_t offset, MutableBytes into);
  // At most kBlock bytes, good until the next call.
  absl::StatusOr<Bytes> Peek(uint64_t offset, size_t length);
  // The first and the last kBlock bytes, or all of a shorter file, likewise.
  absl::StatusOr<Bytes> Head();
  absl::StatusOr<Bytes> Tail();
  // Any number of bytes: in place if they are in memory, else read into `scratch`.
  absl::StatusOr<Bytes> View(uint64_t offset, uint64_t length, Buffer& scratch);

 private:
  struct Block {
    uint64_t offset = 0;
    size_t size = 0;
    std::array<uint8_t, kBlock> bytes;
  };

  absl::Status ReadFromDisk(uint64_t offset, MutableBytes into);

  std::shared_ptr<const InputFile> file_;
  Bytes contents_;
  uint64_t size_;
  uint64_t bytes_read_ = 0;
  absl::Status disk_error_;
  std::vector<ByteRange>* watched_ = nullptr;
  Block head_;
  Block latest_;
};

absl::Status CutShort();

// An error from reading the file called `name`, led by that name once.
absl::Status InFile(std::string_view name, const absl::Status& status);
template <typename T>
absl::StatusOr<T> InFile(std::string_view name, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return InFile(name, result.status());
}

// Makes `scratch` hold `size` bytes. It grows in steps, since compressed frames all differ a little in size.
MutableBytes RoomIn(Buffer& scratch, size_t size);

enum class ByteOrder { kLittle, kBig };

// The unsigned number that fills `bytes`.
inline uint64_t NumberIn(Bytes bytes, ByteOrder order) {
  uint64_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    number = number << 8 | bytes[order == ByteOrder::kBig ? i : bytes.size() - 1 - i];
  }
  return number;
}

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_SOURCE_H_
