// Text that is made of millions of short pieces and numbers, as the rows of a large table are.

#ifndef SWELLGRID_CORE_FORMATS_TABLE_ROW_TEXT_H_
#define SWELLGRID_CORE_FORMATS_TABLE_ROW_TEXT_H_

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/table/csv.h"

namespace swellgrid {

class RowText {
 public:
  std::string_view text() const { return {room_.data(), size_}; }
  void Clear() { size_ = 0; }

  // Inlined, a literal piece is a store or two and not a call.
  [[gnu::always_inline]] void Add(std::string_view piece) {
    std::memcpy(RoomFor(piece.size()), piece.data(), piece.size());
    size_ += piece.size();
  }

  // As AppendNumber writes it. `cell` IsNumber.
  [[gnu::always_inline]] void AddNumber(const Cell& cell) {
    const auto* count = std::get_if<int64_t>(&cell);
    const double value = count != nullptr ? static_cast<double>(*count) : *std::get_if<double>(&cell);
    Known& known = known_[(std::bit_cast<uint64_t>(value) * 0x9E3779B97F4A7C15 >> 48) & last_known_];
    if (known.value != value) return AddNewNumber(cell, value, known);
    std::memcpy(RoomFor(known.digits.size()), known.digits.data(), known.digits.size());
    size_ += known.size;
  }

 private:
  // Digits are slow to find, above all a measurement's shortest, and a column repeats few values.
  struct Known {
    double value = 0;
    std::array<char, 23> digits = {'0'};
    uint8_t size = 1;
  };

  char* RoomFor(size_t bytes) {
    if (size_ + bytes > room_.size()) Grow(bytes);
    return room_.data() + size_;
  }
  void Grow(size_t bytes);
  void AddNewNumber(const Cell& cell, double value, Known& known);

  std::string room_;
  size_t size_ = 0;
  std::string digits_;
  // It grows with the text, so that a small table pays little for it.
  std::vector<Known> known_ = std::vector<Known>(16);
  size_t last_known_ = known_.size() - 1;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_TABLE_ROW_TEXT_H_
