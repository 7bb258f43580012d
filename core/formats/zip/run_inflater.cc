#include "core/formats/zip/run_inflater.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace swellgrid {
namespace {

// The stream's bits, lowest first. Past its end, or after a failure to read, they are zeros and status() says
// so.
class Bits {
 public:
  explicit Bits(std::unique_ptr<EntryReader> reader) : reader_(std::move(reader)) {}

  // At least 16 bits.
  uint32_t Peek() {
    if (count_ < 16) Refill();
    return static_cast<uint32_t>(bits_);
  }
  void Drop(int count) {
    bits_ >>= count;
    count_ -= count;
  }
  int Take(int count) {
    const uint32_t value = Peek() & ((1U << count) - 1);
    Drop(count);
    return static_cast<int>(value);
  }
  void DropToByte() { Drop(count_ % 8); }

  absl::Status status() const {
    return failure_.ok() && count_ < made_up_ ? BadInput("it is cut short") : failure_;
  }

 private:
  void Refill() {
    for (; count_ <= 56; count_ += 8) {
      if (next_ == size_ && made_up_ == 0) {
        const absl::StatusOr<size_t> size = reader_->Read(input_.bytes());
        failure_ = size.status();
        size_ = size.value_or(0);
        next_ = 0;
      }
      if (next_ < size_) {
        bits_ |= uint64_t{input_.data()[next_++]} << count_;
      } else {
        made_up_ += 8;
      }
    }
  }

  const std::unique_ptr<EntryReader> reader_;
  const Buffer input_{32 << 10};
  size_t next_ = 0;
  size_t size_ = 0;
  uint64_t bits_ = 0;
  int count_ = 0;
  int made_up_ = 0;
  absl::Status failure_;
};

// A canonical Huffman code. Short codes are looked up; the rare long ones are counted out bit by bit.
class HuffmanCode {
 public:
  static constexpr int kNoSymbol = 999;

  // False if there are more codes of these lengths than bits can tell apart.
  bool Set(std::span<const uint8_t> lengths) {
    counts_ = {};
    table_ = {};
    for (const uint8_t length : lengths) ++counts_[length];
    std::array<int, kLongest + 2> codes{}, places{};
    for (int length = 1; length <= kLongest; ++length) {
      if (codes[length] + counts_[length] > 1 << length) return false;
      codes[length + 1] = (codes[length] + counts_[length]) << 1;
      places[length + 1] = places[length] + counts_[length];
    }
    for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
      const int length = lengths[symbol];
      if (length == 0) continue;
      symbols_[places[length]++] = symbol;
      if (length > kTableBits) continue;
      size_t reversed = 0;
      for (int code = codes[length]++, i = 0; i < length; ++i) reversed = reversed << 1 | (code >> i & 1);
      for (size_t at = reversed; at < table_.size(); at += 1 << length) table_[at] = symbol << 4 | length;
    }
    return true;
  }

  int Read(Bits& bits) const {
    const int entry = table_[bits.Peek() % table_.size()];
    if (entry == 0) return ReadLong(bits);
    bits.Drop(entry & 15);
    return entry >> 4;
  }

 private:
  static constexpr int kLongest = 15, kTableBits = 9;

  int ReadLong(Bits& bits) const {
    int beyond_shorter = 0, place = 0;
    for (int length = 1; length <= kLongest; ++length) {
      beyond_shorter = beyond_shorter << 1 | bits.Take(1);
      if (beyond_shorter < counts_[length]) return symbols_[place + beyond_shorter];
      beyond_shorter -= counts_[length];
      place += counts_[length];
    }
    return kNoSymbol;
  }

  // Of each length, and the symbols in the order of their codes.
  std::array<int, kLongest + 1> counts_{};
  std::array<uint16_t, 288> symbols_{};
  std::array<uint16_t, 1 << kTableBits> table_{};
};

// Makes `length` bytes at `out` from those `distance` before them, which they may overlap.
void Repeat(uint8_t* out, size_t distance, size_t length) {
  if (distance == 1) {
    std::memset(out, out[-1], length);
    return;
  }
  for (; length > distance; out += distance, length -= distance, distance *= 2) {
    std::memcpy(out, out - distance, distance);
  }
  std::memcpy(out, out - distance, length);
}

class RunInflater : public EntryReader {
 public:
  explicit RunInflater(std::unique_ptr<EntryReader> compressed) : bits_(std::move(compressed)) {}

  absl::StatusOr<size_t> Read(MutableBytes into) override {
    size_t done = 0;
    while (done < into.size() && (next_ < end_ || !ended())) {
      if (next_ == end_) SG_RETURN_IF_ERROR(FillWindow());
      const size_t count = std::min(into.size() - done, end_ - next_);
      std::memcpy(into.data() + done, window_.data() + next_, count);
      next_ += count;
      done += count;
    }
    return done;
  }

 private:
  static constexpr size_t kHistory = 32 << 10, kFull = 160 << 10, kLongestCopy = 258;
  static constexpr int kEndOfBlock = 256;

  bool ended() const { return last_block_ && !in_coded_block_ && stored_left_ == 0; }

  absl::Status FillWindow() {
    const size_t kept = std::min(end_, kHistory);
    std::memmove(window_.data(), window_.data() + end_ - kept, kept);
    next_ = end_ = kept;
    while (end_ < kFull && !ended()) {
      const bool sound = in_coded_block_ ? ReadSymbols() : (stored_left_ > 0 ? ReadStored() : StartBlock());
      SG_RETURN_IF_ERROR(bits_.status());
      if (!sound) return BadInput("it is damaged: it does not inflate");
    }
    return absl::OkStatus();
  }

  bool StartBlock() {
    last_block_ = bits_.Take(1) == 1;
    const int kind = bits_.Take(2);
    in_coded_block_ = kind != 0;
    if (kind != 0) return kind == 1 ? UseFixedCodes() : kind == 2 && ReadCodes();
    bits_.DropToByte();
    stored_left_ = bits_.Take(16);
    return (stored_left_ ^ bits_.Take(16)) == 0xFFFF;
  }

  bool UseFixedCodes() {
    std::array<uint8_t, 288> lengths{};
    for (int i = 0; i < 288; ++i) lengths[i] = i < 144 || i >= 280 ? 8 : (i < 256 ? 9 : 7);
    literals_.Set(lengths);
    lengths.fill(5);
    return distances_.Set(std::span(lengths).first(30));
  }

  bool ReadCodes() {
    static constexpr std::array kOrder = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    const int literals = bits_.Take(5) + 257, all = literals + bits_.Take(5) + 1, stated = bits_.Take(4) + 4;
    std::array<uint8_t, 288 + 32> lengths{};
    for (int i = 0; i < stated; ++i) lengths[kOrder[i]] = bits_.Take(3);
    HuffmanCode of_lengths;
    if (!of_lengths.Set(std::span(lengths).first(kOrder.size()))) return false;
    for (int at = 0; at < all;) {
      const int symbol = of_lengths.Read(bits_);
      if (symbol > 18 || (symbol == 16 && at == 0)) return false;
      int length = symbol < 16 ? symbol : 0, times = 1;
      if (symbol == 16) length = lengths[at - 1];
      if (symbol >= 16) times = symbol == 18 ? 11 + bits_.Take(7) : 3 + bits_.Take(symbol - 14);
      if (at + times > all) return false;
      for (; times > 0; --times) lengths[at++] = length;
    }
    return literals_.Set(std::span(lengths).first(literals)) &&
           distances_.Set(std::span(lengths).subspan(literals, all - literals));
  }

  bool ReadStored() {
    for (; stored_left_ > 0 && end_ < kFull; --stored_left_) window_.data()[end_++] = bits_.Take(8);
    return true;
  }

  bool ReadSymbols() {
    while (end_ < kFull && in_coded_block_) {
      const int symbol = literals_.Read(bits_);
      if (symbol < kEndOfBlock) window_.data()[end_++] = symbol;
      in_coded_block_ = symbol != kEndOfBlock;
      if (symbol <= kEndOfBlock) continue;
      if (symbol > 285) return false;
      const size_t length = symbol == 285 ? kLongestCopy : 3 + WithExtraBits(symbol - 257, 2);
      const int code = distances_.Read(bits_);
      if (code > 29) return false;
      const size_t distance = 1 + WithExtraBits(code, 1);
      if (distance > end_) return false;
      Repeat(window_.data() + end_, distance, length);
      end_ += length;
    }
    return true;
  }

  // Lengths and distances are coded as small floats: the code has the exponent and `precision` bits, and the
  // rest follow.
  int WithExtraBits(int code, int precision) {
    const int extra = (code >> precision) - 1;
    return extra <= 0 ? code : ((code - (extra << precision)) << extra) + bits_.Take(extra);
  }

  Bits bits_;
  HuffmanCode literals_;
  HuffmanCode distances_;
  bool last_block_ = false;
  bool in_coded_block_ = false;
  int stored_left_ = 0;
  // What has been inflated up to `end_`, of which all before `next_` has been handed out.
  const Buffer window_{kFull + kLongestCopy};
  size_t next_ = 0;
  size_t end_ = 0;
};

}  // namespace

std::unique_ptr<EntryReader> InflatingRuns(std::unique_ptr<EntryReader> compressed) {
  return std::make_unique<RunInflater>(std::move(compressed));
}

}  // namespace swellgrid
