#include "core/formats/image/tiff/tiff_tag.h"

#include <tiffio.h>

#include <algorithm>
#include <array>

namespace swellgrid {
namespace {

// Private tags from here on say nothing of the pixels. Those of SGI, just below, do.
constexpr int kFirstHidden = 33000;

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
    if (offset != Entry(directory, 0)) return;
    for (; entries.size() >= entry_size(); entries = entries.subspan(entry_size())) {
      if (NumberIn(entries.first(2), order_) >= kFirstHidden) std::fill_n(&entries[4], word_, 0);
    }
  }

  std::optional<DirectoryContents> Contents(uint64_t directory, bool pixels_only) {
    // They are copied, since reading a value may overwrite the source's block.
    std::array<uint8_t, Source::kBlock> copy;
    const uint64_t count = Count(directory);
    if (count >= copy.size() / entry_size()) return std::nullopt;
    const MutableBytes entries = std::span(copy).first(count * entry_size() + word_);
    if (!source_.ReadAt(Entry(directory, 0), entries).ok()) return std::nullopt;
    DirectoryContents contents;
    contents.tags.reserve(entries.size());
    for (size_t i = 0; i < count; ++i) {
      if (!AddEntry(entries.subspan(i * entry_size(), entry_size()), pixels_only, contents))
        return std::nullopt;
    }
    if (contents.first_strip == 0) return std::nullopt;
    return contents;
  }

 private:
  bool AddEntry(Bytes entry, bool pixels_only, DirectoryContents& contents) {
    const uint64_t tag = NumberIn(entry.first(2), order_), count = NumberIn(entry.subspan(4, word_), order_);
    if (pixels_only && (tag >= kFirstHidden || tag == TIFFTAG_IMAGEDESCRIPTION)) return true;
    const uint64_t type = NumberIn(entry.subspan(2, 2), order_);
    if (type > TIFF_IFD8 || count > Source::kBlock || tag == TIFFTAG_TILEOFFSETS) return false;
    const size_t width = TIFFDataWidth(static_cast<TIFFDataType>(type)), size = count * width;
    if (width == 0 || size > Source::kBlock) return false;
    const absl::StatusOr<Bytes> values = size <= word_
                                             ? entry.last(word_).first(size)
                                             : source_.Peek(NumberIn(entry.last(word_), order_), size);
    if (!values.ok()) return false;
    if (tag == TIFFTAG_PAGENAME || tag == TIFFTAG_DATETIME || tag == TIFFTAG_PAGENUMBER) return true;
    contents.tags += AsText(entry.first(4 + word_));
    if (tag != TIFFTAG_STRIPOFFSETS) {
      contents.tags += AsText(*values);
      return true;
    }
    if (contents.first_strip != 0 || count == 0) return false;
    contents.first_strip = NumberIn(values->first(width), order_);
    for (size_t at = width; at < size; at += width) {
      const uint64_t further = NumberIn(values->subspan(at, width), order_) - contents.first_strip;
      contents.tags.append(reinterpret_cast<const char*>(&further), sizeof further);
    }
    return contents.first_strip != 0 && (type == TIFF_SHORT || type == TIFF_LONG || type == TIFF_LONG8);
  }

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

uint64_t DirectoryAfter(Source& source, uint64_t directory) { return Directories(source).After(directory); }

std::optional<DirectoryContents> ContentsOfDirectory(Source& source, uint64_t directory, bool pixels_only) {
  return Directories(source).Contents(directory, pixels_only);
}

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
