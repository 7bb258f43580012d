#include "core/formats/image/tiff/tiff_tag.h"

#include <algorithm>

namespace swellgrid {
namespace {

// A directory is a count, that many entries, and the offset of the next. BigTIFF widens all three.
class Directories {
 public:
  explicit Directories(Source& source) : source_(source) {
    constexpr int kBigTiff = 43;
    if (Number(0, 1) == 'I') order_ = ByteOrder::kLittle;
    if (Number(2, 2) == kBigTiff) word_ = 8;
  }

  uint64_t First() { return Number(word_, word_); }
  uint64_t After(uint64_t directory) { return Number(Entry(directory, Count(directory)), word_); }

  std::optional<uint32_t> Find(uint64_t directory, uint16_t tag) {
    constexpr int kLong = 4;
    const uint64_t count = Count(directory);
    for (uint64_t i = 0;
         i < std::min<uint64_t>(count, UINT16_MAX) && source_.Holds(Entry(directory, i + 1), 0); ++i) {
      const uint64_t entry = Entry(directory, i);
      if (Number(entry, 2) == tag) return Number(entry + 4 + word_, Number(entry + 2, 2) == kLong ? 4 : 2);
    }
    return std::nullopt;
  }

  void HidePrivateTags(uint64_t directory, uint64_t offset, MutableBytes entries) const {
    // Those of SGI, just below, bear on the pixels.
    constexpr int kFirstHidden = 33000;
    if (offset != Entry(directory, 0)) return;
    for (; entries.size() >= entry_size(); entries = entries.subspan(entry_size())) {
      if (NumberIn(entries.first(2), order_) >= kFirstHidden) std::fill_n(&entries[4], word_, 0);
    }
  }

 private:
  size_t entry_size() const { return 4 + 2 * word_; }
  size_t count_size() const { return word_ == 8 ? 8 : 2; }
  uint64_t Count(uint64_t directory) { return Number(directory, count_size()); }
  uint64_t Entry(uint64_t directory, uint64_t index) const {
    return directory + count_size() + index * entry_size();
  }

  // Zero if it cannot be read.
  uint64_t Number(uint64_t offset, size_t size) {
    const absl::StatusOr<Bytes> bytes = source_.Peek(offset, size);
    return bytes.ok() ? NumberIn(*bytes, order_) : 0;
  }

  Source& source_;
  ByteOrder order_ = ByteOrder::kBig;
  size_t word_ = 4;
};

}  // namespace

std::optional<uint32_t> ShortTag(Source& source, uint64_t directory, uint16_t tag) {
  Directories directories(source);
  return directories.Find(directory == 0 ? directories.First() : directory, tag);
}

uint64_t FirstDirectory(Source& source) { return Directories(source).First(); }

void HidePrivateTags(Source& source, uint64_t directory, uint64_t offset, MutableBytes bytes) {
  Directories(source).HidePrivateTags(directory, offset, bytes);
}

bool HasMoreDirectoriesThan(Source& source, int count) {
  Directories directories(source);
  uint64_t directory = directories.First();
  for (int i = 0; i < count && directory != 0; ++i) directory = directories.After(directory);
  return directory != 0;
}

}  // namespace swellgrid
