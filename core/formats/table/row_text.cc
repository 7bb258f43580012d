#include "core/formats/table/row_text.h"

#include <cmath>

namespace swellgrid {

void RowText::Grow(size_t bytes) { room_.resize(2 * (size_ + bytes)); }

void RowText::AddNewNumber(const Cell& cell, double value, Known& known) {
  constexpr size_t kMostKnown = 16384, kLargeBytes = 64 << 10;
  // Below this, a count and the measurement that equals it have the same digits.
  constexpr double kLargestAlike = 1e15;
  digits_.clear();
  AppendNumber(cell, digits_);
  Add(digits_);
  if (std::abs(value) < kLargestAlike && digits_.size() <= known.digits.size()) {
    known.value = value;
    known.size = digits_.copy(known.digits.data(), known.digits.size());
  }
  if (size_ > kLargeBytes) {
    known_.resize(kMostKnown);
    last_known_ = kMostKnown - 1;
  }
}

}  // namespace swellgrid
