#include "core/project/marks/mask_array.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/base/digest.h"
#include "core/project/size_limits.h"

namespace swellgrid {
namespace {

// Inflated, checked and packed while it is in the cache.
constexpr size_t kPieceBytes = 128 << 10;

// Makes each of the elements at `data` one byte, in place.
template <typename Element>
void Narrow(uint8_t* data, size_t count, uint64_t value_bits) {
  for (size_t i = 0; i < count; ++i) {
    Element element;
    std::memcpy(&element, data + i * sizeof(Element), sizeof(Element));
    data[i] = (element & value_bits) != 0 ? 1 : 0;
  }
}

// Calls `visit` with each index at which `inside` differs from the one before; before the first it is
// outside.
template <typename Visit>
void ForEachChange(const uint8_t* inside, int count, Visit visit) {
  if (inside[0] != 0) visit(0);
  for (int i = 1; i < count; ++i) {
    while (i + 8 < count && std::memcmp(inside + i - 1, inside + i, 8) == 0) i += 8;
    if ((inside[i - 1] != 0) != (inside[i] != 0)) visit(i);
  }
}

}  // namespace

// One pass over the array, as lines along its fastest axis with a byte per element.
class MaskArray::Elements {
 public:
  Elements(const MaskArray& array, size_t line_size)
      : array_(array),
        line_size_(line_size),
        line_bytes_(line_size * array.header_.element_size),
        piece_(std::max(kPieceBytes, line_bytes_)) {}

  absl::Status Start(uint64_t first_line) {
    SG_ASSIGN_OR_RETURN(reader_, array_.zip_->OpenInflated(*array_.member_));
    const uint64_t skipped = array_.header_.size + first_line * line_bytes_;
    unread_ = array_.member_->entry.size - skipped;
    return reader_->Skip(skipped);
  }
  bool started() const { return reader_ != nullptr; }

  absl::StatusOr<const uint8_t*> NextLine() {
    if (next_line_ == lines_) SG_RETURN_IF_ERROR(Refill());
    return piece_.data() + line_size_ * next_line_++;
  }

  absl::Status Finish() { return reader_->Skip(std::exchange(unread_, 0)); }

 private:
  absl::Status Refill() {
    lines_ = std::min<uint64_t>(piece_.size(), unread_) / line_bytes_;
    next_line_ = 0;
    if (lines_ == 0) return BadInput("it is cut short");
    SG_RETURN_IF_ERROR(reader_->ReadExactly(piece_.bytes().first(lines_ * line_bytes_)));
    unread_ -= lines_ * line_bytes_;
    const NpyHeader& header = array_.header_;
    if (header.element_size == 2) Narrow<uint16_t>(piece_.data(), lines_ * line_size_, header.value_bits);
    if (header.element_size == 4) Narrow<uint32_t>(piece_.data(), lines_ * line_size_, header.value_bits);
    if (header.element_size == 8) Narrow<uint64_t>(piece_.data(), lines_ * line_size_, header.value_bits);
    return absl::OkStatus();
  }

  const MaskArray& array_;
  const size_t line_size_;
  const size_t line_bytes_;
  const Buffer piece_;
  std::unique_ptr<EntryReader> reader_;
  uint64_t unread_ = 0;
  size_t lines_ = 0;
  size_t next_line_ = 0;
};

class MaskArray::RowReader : public MaskReader {
 public:
  RowReader(const MaskArray& array, int first)
      : array_(array), first_(first), rows_(array, array.size_.width) {}

  absl::Status Next(BitMask& mask) override { return Within(array_.entry_, Pack(mask)); }
  absl::Status Finish() override {
    return rows_.started() ? Within(array_.entry_, rows_.Finish()) : absl::OkStatus();
  }

 private:
  absl::Status Pack(BitMask& mask) {
    const int height = array_.size_.height;
    if (!rows_.started()) SG_RETURN_IF_ERROR(rows_.Start(first_ * height));
    for (int y = 0; y < height; ++y) {
      SG_ASSIGN_OR_RETURN(const uint8_t* row, rows_.NextLine());
      mask.PackRow(y, row);
    }
    return absl::OkStatus();
  }

  const MaskArray& array_;
  const uint64_t first_;
  Elements rows_;
};

// A line is one pixel through all the masks. A pixel seldom changes, so only its changes are scattered.
class MaskArray::FortranReader : public MaskReader {
 public:
  FortranReader(const MaskArray& array, int first, int count, size_t budget_bytes)
      : array_(array), unread_first_(first), end_(first + count), budget_bytes_(budget_bytes) {}

  absl::Status Next(BitMask& mask) override {
    if (next_ == batch_.size()) SG_RETURN_IF_ERROR(Within(array_.entry_, ReadBatch()));
    mask = batch_[next_++];
    return absl::OkStatus();
  }
  absl::Status Finish() override { return absl::OkStatus(); }

 private:
  absl::Status ReadBatch() {
    const Size size = array_.size_;
    const size_t mask_bytes = size.height * BitMask::WordsPerRow(size) * sizeof(uint64_t);
    const int count =
        std::min<int64_t>(end_ - unread_first_, std::max<size_t>(1, budget_bytes_ / mask_bytes));
    if (count == 0) return BadInput("it is cut short");
    batch_.assign(count, BitMask(size));
    Elements pixels(array_, array_.count_);
    SG_RETURN_IF_ERROR(pixels.Start(0));
    for (int x = 0; x < size.width; ++x) {
      for (int y = 0; y < size.height; ++y) {
        SG_ASSIGN_OR_RETURN(const uint8_t* pixel, pixels.NextLine());
        ForEachChange(pixel + unread_first_, count, [&](int i) { batch_[i].Add(y, x); });
      }
    }
    for (int i = 1; i < count; ++i) {
      const std::span<uint64_t> words = batch_[i].words();
      std::transform(words.begin(), words.end(), batch_[i - 1].words().begin(), words.begin(),
                     std::bit_xor());
    }
    unread_first_ += count;
    next_ = 0;
    return pixels.Finish();
  }

  const MaskArray& array_;
  int unread_first_;
  const int end_;
  const size_t budget_bytes_;
  std::vector<BitMask> batch_;
  size_t next_ = 0;
};

absl::StatusOr<std::unique_ptr<MaskArray>> MaskArray::Open(const Archive& archive, std::string entry,
                                                           int dimensions) {
  auto array = std::make_unique<MaskArray>();
  array->entry_ = std::move(entry);
  SG_RETURN_IF_ERROR(Within(array->entry_, array->Load(archive, dimensions)));
  return array;
}

absl::Status MaskArray::Load(const Archive& archive, int dimensions) {
  SG_ASSIGN_OR_RETURN(zip_, archive.OpenNested(entry_));
  for (const ZipFile::Member& member : zip_->members()) {
    if (member.name == "masks.npy") member_ = &member;
  }
  if (member_ == nullptr) return BadInput("it has no array named masks");
  SG_ASSIGN_OR_RETURN(const auto reader, zip_->OpenInflated(*member_));
  SG_ASSIGN_OR_RETURN(header_, ReadNpyHeader(*reader));

  const std::vector<uint64_t>& shape = header_.shape;
  if (std::ssize(shape) != dimensions)
    return BadInput("its array has {} dimensions, not {}", shape.size(), dimensions);
  const uint64_t count = dimensions == 3 ? shape[0] : 1, height = shape[dimensions - 2], width = shape.back();
  if (std::max(height, width) > kMaxFrameSide) {
    return BadInput("its masks are {}×{}, and the limit is {} pixels a side", height, width, kMaxFrameSide);
  }
  if (count > kMaxStackFrames) return BadInput("it has {} masks, and the limit is the stack's length", count);
  count_ = static_cast<int>(count);
  size_ = {static_cast<int>(height), static_cast<int>(width)};

  const uint64_t expected = header_.size + count * size_.pixels() * header_.element_size;
  if (member_->entry.size == expected) return absl::OkStatus();
  return BadInput("it is {}: {} masks of {} take {} bytes, and it has {}",
                  member_->entry.size < expected ? "cut short" : "damaged", count, ToString(size_), expected,
                  member_->entry.size);
}

absl::StatusOr<std::string> MaskArray::Digest() const {
  SG_ASSIGN_OR_RETURN(const auto reader, Within(entry_, zip_->OpenCompressed(*member_)));
  const Buffer piece(kPieceBytes);
  Sha256 digest;
  for (size_t count = piece.size(); count == piece.size();) {
    SG_ASSIGN_OR_RETURN(count, Within(entry_, reader->Read(piece.bytes())));
    digest.Add(piece.bytes().first(count));
  }
  return digest.Finish();
}

std::unique_ptr<MaskReader> MaskArray::Read(int first, int count, size_t fortran_bytes) const {
  if (header_.fortran_order) return std::make_unique<FortranReader>(*this, first, count, fortran_bytes);
  return std::make_unique<RowReader>(*this, first);
}

}  // namespace swellgrid
