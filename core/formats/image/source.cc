#include "core/formats/image/source.h"

#include <algorithm>

namespace swellgrid {

absl::Status CutShort() { return BadInput("the file is cut short"); }

absl::Status InFile(std::string_view name, const absl::Status& status) {
  return status.ok() || Message(status).starts_with(name) ? status : Within(name, status);
}

MutableBytes RoomIn(Buffer& scratch, size_t size) {
  if (size > scratch.size() || scratch.data() == nullptr) scratch = Buffer(size + size / 8);
  return scratch.bytes().first(size);
}

absl::Status Source::ReadFromDisk(uint64_t offset, MutableBytes into) {
  bytes_read_ += into.size();
  if (watched_ != nullptr) watched_->push_back({offset, into.size()});
  absl::Status read = file_->ReadAt(offset, into);
  disk_error_.Update(read);
  return read;
}

absl::Status Source::ReadAt(uint64_t offset, MutableBytes into) {
  if (!Holds(offset, into.size())) return CutShort();
  if (file_ && into.size() > kBlock) return ReadFromDisk(offset, into);
  SG_ASSIGN_OR_RETURN(const Bytes bytes, Peek(offset, into.size()));
  std::copy(bytes.begin(), bytes.end(), into.begin());
  return absl::OkStatus();
}

absl::StatusOr<Bytes> Source::Peek(uint64_t offset, size_t length) {
  if (!Holds(offset, length)) return CutShort();
  if (!file_) {
    bytes_read_ += length;
    return contents_.subspan(offset, length);
  }
  const bool in_head = offset + length <= kBlock;
  Block& block = in_head ? head_ : latest_;
  if (offset < block.offset || offset + length > block.offset + block.size) {
    const size_t size = std::min<uint64_t>(size_, kBlock);
    block.size = 0;
    block.offset = in_head ? 0 : std::min(offset, size_ - size);
    SG_RETURN_IF_ERROR(ReadFromDisk(block.offset, {block.bytes.data(), size}));
    block.size = size;
  }
  return Bytes(block.bytes).subspan(offset - block.offset, length);
}

absl::StatusOr<Bytes> Source::Head() { return Peek(0, std::min<uint64_t>(size_, kBlock)); }

absl::StatusOr<Bytes> Source::Tail() {
  const size_t length = std::min<uint64_t>(size_, kBlock);
  return Peek(size_ - length, length);
}

absl::StatusOr<Bytes> Source::View(uint64_t offset, uint64_t length, Buffer& scratch) {
  if (!Holds(offset, length)) return CutShort();
  if (!file_) return Peek(offset, length);
  const MutableBytes room = RoomIn(scratch, length);
  SG_RETURN_IF_ERROR(ReadAt(offset, room));
  return room;
}

}  // namespace swellgrid
