#include "core/formats/table/row_text.h"

#include <bit>
#include <charconv>

namespace swellgrid {

void RowText::AddNumber(const Cell& cell) {
  constexpr size_t kMostDigits = sizeof(Known::digits), kMostKnown = 4096, kLargeBytes = 64 << 10;
  char* out = RoomFor(kMostDigits);
  if (const auto* count = std::get_if<int64_t>(&cell)) {
    size_ += std::to_chars(out, out + kMostDigits, *count).ptr - out;
    return;
  }
  if (size_ > kLargeBytes) known_.resize(kMostKnown);
  const double value = std::get<double>(cell);
  Known& known = known_[(std::bit_cast<uint64_t>(value) * 0x9E3779B97F4A7C15 >> 52) & (known_.size() - 1)];
  if (known.value != value) {
    digits_.clear();
    AppendNumber(cell, digits_);
    known.value = value;
    known.size = digits_.copy(known.digits.data(), kMostDigits);
  }
  std::memcpy(out, known.digits.data(), kMostDigits);
  size_ += known.size;
}

}  // namespace swellgrid
