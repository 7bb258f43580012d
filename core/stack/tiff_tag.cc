#include "core/stack/tiff_tag.h"

namespace swellgrid {

std::optional<int> ShortTag(Source& source, uint64_t directory, uint16_t tag) {
  constexpr int kBigTiff = 43;
  constexpr int kLong = 4;
  ByteOrder order = ByteOrder::kBig;
  const auto number = [&](uint64_t offset, size_t size) -> uint64_t {
    const absl::StatusOr<Bytes> bytes = source.Peek(offset, size);
    return bytes.ok() ? NumberIn(*bytes, order) : 0;
  };
  if (number(0, 1) == 'I') order = ByteOrder::kLittle;
  const size_t word = number(2, 2) == kBigTiff ? 8 : 4;
  const size_t count_size = word == 8 ? 8 : 2;
  const size_t entry_size = 4 + 2 * word;
  if (directory == 0) directory = number(word, word);
  uint64_t entry = directory + count_size;
  for (uint64_t left = number(directory, count_size); left > 0 && source.Holds(entry, entry_size); --left) {
    if (number(entry, 2) == tag) return number(entry + 4 + word, number(entry + 2, 2) == kLong ? 4 : 2);
    entry += entry_size;
  }
  return std::nullopt;
}

}  // namespace swellgrid
