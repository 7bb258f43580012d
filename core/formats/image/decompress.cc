#include "core/formats/image/decompress.h"

#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <numeric>

namespace swellgrid {
namespace {

absl::Status Overflows() {
  return BadInput("the pixels are damaged: they inflate beyond the image's stated size");
}

absl::Status Undecodable() { return BadInput("the pixels are damaged: they do not inflate"); }

// The lead of a PackBits run that holds nothing.
constexpr uint8_t kNothing = 128;

bool IsPackBitsPadding(Bytes bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](uint8_t byte) { return byte == 0 || byte == kNothing; });
}

// Every string of LZW's table has been written already, so the table only points into the output.
class LzwTable {
 public:
  static constexpr uint32_t kClear = 256;
  static constexpr uint32_t kEnd = 257;
  static constexpr uint32_t kCodes = 4096;
  // Strings are copied in blocks of this many bytes.
  static constexpr size_t kBlock = 16;

  LzwTable() {
    std::iota(literals_.begin(), literals_.end(), 0);
    for (uint32_t code = 0; code < kClear; ++code) strings_[code] = {&literals_[code], 1};
  }

  // One more than there are codes: a full table's further strings go there.
  Bytes& operator[](uint32_t code) { return strings_[code]; }

 private:
  std::array<uint8_t, kClear + kBlock> literals_;
  std::array<Bytes, kCodes + 1> strings_;
};

// The highest bit comes first.
uint32_t CodeAt(Bytes stream, size_t bit, int width) {
  uint32_t word = 0;
  if (bit / 8 + 4 <= stream.size()) [[likely]] {
    std::memcpy(&word, &stream[bit / 8], 4);
  } else {
    std::memcpy(&word, &stream[bit / 8], stream.size() - bit / 8);
  }
  return __builtin_bswap32(word) << bit % 8 >> (32 - width);
}

// The newest string ends with the byte at `out`, which is its own first.
void CopyString(Bytes string, uint8_t* out, size_t room) {
  *out = string[0];
  if (string.size() + LzwTable::kBlock > room) [[unlikely]] {
    std::memmove(out, string.data(), string.size());
    return;
  }
  size_t done = 0;
  do {
    std::array<uint8_t, LzwTable::kBlock> block;
    std::memcpy(block.data(), string.data() + done, block.size());
    std::memcpy(out + done, block.data(), block.size());
    done += block.size();
  } while (done < string.size());
}

}  // namespace

absl::StatusOr<size_t> Inflate(Bytes stream, MutableBytes into) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  size_t filled = 0;
  const libdeflate_result result = libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(),
                                                              into.data(), into.size(), &filled);
  if (result == LIBDEFLATE_SUCCESS) return filled;
  return result == LIBDEFLATE_INSUFFICIENT_SPACE ? Overflows() : Undecodable();
}

absl::StatusOr<size_t> DecompressZstd(Bytes stream, MutableBytes into) {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  // The library would take padding for a second frame. An error code is larger than any length, and the frame
  // is then decoded all the same, to learn whether it is damaged or too long.
  const size_t length = std::min(ZSTD_findFrameCompressedSize(stream.data(), stream.size()), stream.size());
  const size_t filled = ZSTD_decompressDCtx(context.get(), into.data(), into.size(), stream.data(), length);
  if (ZSTD_isError(filled) == 0) return filled;
  return ZSTD_getErrorCode(filled) == ZSTD_error_dstSize_tooSmall ? Overflows() : Undecodable();
}

absl::StatusOr<size_t> DecompressLzw(Bytes stream, MutableBytes into) {
  thread_local const std::unique_ptr<LzwTable> kept = std::make_unique<LzwTable>();
  LzwTable& table = *kept;
  size_t filled = 0;
  // Each code also begins the next string of the table, which the code after it ends.
  uint32_t next = LzwTable::kEnd + 1;
  int width = 9;
  for (size_t bit = 0; bit + width <= 8 * stream.size();) {
    const uint32_t code = CodeAt(stream, bit, width);
    bit += width;
    if (code == LzwTable::kClear || code == LzwTable::kEnd) [[unlikely]] {
      if (code == LzwTable::kEnd) break;
      next = LzwTable::kEnd + 1;
      width = 9;
      continue;
    }
    const Bytes string = table[code];
    if (code >= next || string.size() > into.size() - filled) [[unlikely]] {
      // Some writers give the end code the wrong width. A zero there is what an interrupted copy leaves.
      if (filled == into.size() && code != 0 && stream.size() - bit / 8 <= 3) break;
      return code >= next ? Undecodable() : Overflows();
    }
    CopyString(string, &into[filled], into.size() - filled);
    table[next] = {&into[filled], string.size() + 1};
    filled += string.size();
    if (next < LzwTable::kCodes) ++next;
    if (next == 1U << width && width < 12) [[unlikely]]
      ++width;
  }
  return filled;
}

absl::StatusOr<size_t> DecompressPackBits(Bytes stream, size_t row_bytes, MutableBytes into) {
  size_t filled = 0;
  // It stays behind once a run has crossed it.
  size_t row_end = row_bytes;
  while (stream.size() >= 2 && filled < into.size()) {
    const uint8_t lead = stream[0];
    stream = stream.subspan(1);
    if (lead == kNothing) continue;
    const size_t count = lead < kNothing ? lead + 1 : 257 - lead;
    if (count > into.size() - filled) return Overflows();
    if (lead > kNothing) {
      std::memset(&into[filled], stream[0], count);
    } else if (count <= stream.size()) {
      std::copy_n(stream.begin(), count, &into[filled]);
    } else {
      return Undecodable();
    }
    stream = stream.subspan(lead > kNothing ? 1 : count);
    filled += count;
    if (filled == row_end) row_end += row_bytes;
  }
  if (row_end <= filled && stream.size() >= 2 && !IsPackBitsPadding(stream)) return Overflows();
  return filled;
}

}  // namespace swellgrid
