#include "core/service/direct_io.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

namespace swellgrid {
namespace {

// Offsets, sizes and addresses are multiples of this.
constexpr size_t kDirectAlignment = 4096;
// Less is not worth a wait for the disk.
constexpr size_t kLeastDirectBytes = 256 << 10;

struct alignas(kDirectAlignment) DirectBlock {
  uint8_t bytes[kDirectAlignment];
};

// Local file systems state their alignment. Others may accept O_DIRECT and be slow with it.
bool SuitsDirectIo(int file, uint64_t offset, size_t size) {
  struct statx found{};
  return size >= kLeastDirectBytes && offset % kDirectAlignment == 0 &&
         statx(file, "", AT_EMPTY_PATH, STATX_DIOALIGN, &found) == 0 &&
         (found.stx_mask & STATX_DIOALIGN) != 0 && found.stx_dio_offset_align != 0 &&
         std::max(found.stx_dio_offset_align, found.stx_dio_mem_align) <= kDirectAlignment;
}

// The bytes that `transfer` moved with O_DIRECT set. A failure counts as none: the caller moves the rest
// through the cache, and meets any real error there.
template <typename Transfer>
absl::StatusOr<size_t> WithDirectIo(int file, const Path& path, const Transfer& transfer) {
  const int flags = fcntl(file, F_GETFL);
  if (flags < 0 || fcntl(file, F_SETFL, flags | O_DIRECT) != 0) return 0;
  const ssize_t moved = transfer();
  if (fcntl(file, F_SETFL, flags) != 0) return LastError(path);
  return std::max<ssize_t>(moved, 0);
}

}  // namespace

absl::Status WriteAt(const Descriptor& file, const Path& path, uint64_t offset, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(pwrite(file.number(), bytes.data(), bytes.size(), offset));
    if (written < 0) return LastError(path);
    bytes = bytes.subspan(written);
    offset += written;
  }
  return absl::OkStatus();
}

absl::Status WriteDirectly(const Descriptor& file, const Path& path, uint64_t offset, Bytes bytes) {
  size_t done = 0;
  if (SuitsDirectIo(file.number(), offset, bytes.size())) {
    const size_t count = bytes.size() / kDirectAlignment;
    const auto blocks = std::make_unique_for_overwrite<DirectBlock[]>(count);
    std::memcpy(blocks.get(), bytes.data(), count * kDirectAlignment);
    const auto write = [&] { return pwrite(file.number(), blocks.get(), count * kDirectAlignment, offset); };
    SG_ASSIGN_OR_RETURN(done, WithDirectIo(file.number(), path, write));
  }
  return WriteAt(file, path, offset + done, bytes.subspan(done));
}

absl::StatusOr<std::string> ReadDirectly(const InputFile& file, uint64_t offset, size_t size) {
  std::string data;
  if (SuitsDirectIo(file.descriptor(), offset, size)) {
    const size_t count = (size + kDirectAlignment - 1) / kDirectAlignment;
    const auto blocks = std::make_unique_for_overwrite<DirectBlock[]>(count);
    const auto read = [&] {
      return pread(file.descriptor(), blocks.get(), count * kDirectAlignment, offset);
    };
    SG_ASSIGN_OR_RETURN(const size_t got, WithDirectIo(file.descriptor(), file.path(), read));
    data.assign(reinterpret_cast<const char*>(blocks.get()), std::min(got, size));
  }
  const size_t done = data.size();
  data.resize(size);
  SG_RETURN_IF_ERROR(
      file.ReadAt(offset + done, {reinterpret_cast<uint8_t*>(data.data()) + done, size - done}));
  return data;
}

}  // namespace swellgrid
