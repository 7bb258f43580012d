// Text that is made of millions of short pieces and numbers, as the rows of a large table are.

#ifndef SWELLGRID_CORE_FORMATS_TABLE_ROW_TEXT_H_
#define SWELLGRID_CORE_FORMATS_TABLE_ROW_TEXT_H_

#include <array>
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

  void Add(std::string_view piece) {
    std::memcpy(RoomFor(piece.size()), piece.data(), piece.size());
    size_ += piece.size();
  }
  // As AppendNumber writes it. `cell` IsNumber.
  void AddNumber(const Cell& cell);

 private:
  // A measurement's shortest digits are slow to find, and a column repeats few values.
  struct Known {
    double value = 0;
    std::array<char, 31> digits = {'0'};
    uint8_t size = 1;
  };

  char* RoomFor(size_t bytes) {
    if (size_ + bytes > room_.size()) room_.resize(2 * (size_ + bytes));
    return room_.data() + size_;
  }

  std::string room_;
  size_t size_ = 0;
  std::string digits_;
  // It grows with the text, so that a small table pays little for it.
  std::vector<Known> known_ = std::vector<Known>(16);
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_TABLE_ROW_TEXT_H_
