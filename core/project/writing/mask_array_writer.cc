#include "core/project/writing/mask_array_writer.h"

#include <isa-l/crc.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/numbers/reversed_bits.h"
#include "core/formats/npy/npy_header.h"
#include "core/formats/zip/memory_file.h"

namespace swellgrid {
namespace {

// A deflate block (RFC 1951) of runs of 0 and 1. The runs are known, so nothing has to search for matches:
// each is its byte, then copies from one byte back. The Huffman code is fixed, and gives the longest copy a
// single bit.
class RunBlock {
 public:
  RunBlock() {
    Put(0b100, 3);  // Not the last block; its code follows.
    Put(kLongestCopy + 1 - 257, 5);
    Put(1, 5);   // Two distances, since some inflaters refuse a code of one.
    Put(15, 4);  // All 19 code lengths.
    for (const int length : {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}) {
      Put(length == 0 || length == 1 || length == 5 || length == 6 ? 2 : 0, 3);
    }
    for (int symbol = 0; symbol <= kLongestCopy; ++symbol) {
      const int length = CodeOf(symbol).length;
      PutCode({length < 2 ? length : length - 3, 2});
    }
    PutCode({1, 2});
    PutCode({1, 2});
  }

  void AddRun(int byte, size_t size) {
    if (size == 0) return;
    PutCode(CodeOf(byte));
    // Each longest copy, with its distance, is two clear bits.
    for (size_t bits = (size - 1) / 258 * 2; bits > 0; bits -= std::min<size_t>(bits, 32)) {
      Put(0, static_cast<int>(std::min<size_t>(bits, 32)));
    }
    const unsigned rest = (size - 1) % 258;
    if (rest < 3) {
      for (unsigned i = 0; i < rest; ++i) PutCode(CodeOf(byte));
      return;
    }
    const unsigned excess = rest - 3;
    const int extra_bits = std::max(0, static_cast<int>(std::bit_width(excess)) - 3);
    PutCode(CodeOf(257 + 4 * extra_bits + static_cast<int>(excess >> extra_bits)));
    Put(excess & ((1U << extra_bits) - 1), extra_bits + 1);  // The distance's clear bit comes last.
  }

  // An empty stored block after it ends on a byte's edge, so that blocks can be joined.
  std::string Finish() {
    PutCode(CodeOf(kEndOfBlock));
    Put(0, 3);
    Put(0, -bit_count_ & 7);
    Put(0xFFFF0000, 32);
    return std::move(text_);
  }

 private:
  static constexpr int kEndOfBlock = 256, kLongestCopy = 285, kLongestCode = 6;

  struct Code {
    int bits = 0;
    int length = 0;
  };

  static Code CodeOf(int symbol) {
    if (symbol == kLongestCopy) return {0, 1};
    if (symbol == 0) return {0b10000, 5};
    if (symbol == 1) return {0b100010, 6};
    return symbol < kEndOfBlock ? Code{} : Code{0b100011 + symbol - kEndOfBlock, 6};
  }

  // A code goes highest bit first, unlike all else.
  void PutCode(Code code) {
    static constexpr auto kReversed = [] {
      std::array<uint8_t, 1 << kLongestCode> reversed{};
      for (size_t bits = 1; bits < reversed.size(); ++bits) reversed[bits] = ReversedBits(bits, kLongestCode);
      return reversed;
    }();
    Put(kReversed[code.bits] >> (kLongestCode - code.length), code.length);
  }

  void Put(uint32_t bits, int count) {
    bits_ |= uint64_t{bits} << bit_count_;
    for (bit_count_ += count; bit_count_ >= 8; bit_count_ -= 8, bits_ >>= 8)
      text_ += static_cast<char>(bits_);
  }

  std::string text_;
  uint64_t bits_ = 0;
  int bit_count_ = 0;
};

uint32_t CrcOfBytes(const BitMask& mask) {
  std::array<uint8_t, kMaxFrameSide> row;
  const size_t words = BitMask::WordsPerRow(mask.size());
  uint32_t crc = 0;
  for (int y = 0; y < mask.size().height; ++y) {
    if (y == 0 || !std::equal(mask.row(y), mask.row(y) + words, mask.row(y - 1)))
      mask.UnpackRow(y, 1, row.data());
    crc = crc32_gzip_refl(crc, row.data(), mask.size().width);
  }
  return crc;
}

std::string StoredBlock(std::string_view contents, bool last) {
  const int size = static_cast<int>(contents.size());
  std::string block;
  for (const int byte : {last ? 1 : 0, size, size >> 8, ~size, ~size >> 8}) block += static_cast<char>(byte);
  return block.append(contents);
}

}  // namespace

MaskArrayWriter::Frame MaskArrayWriter::Compress(const BitMask& mask) {
  RunBlock block;
  size_t done = 0;
  for (const PixelRun& run : mask.Runs()) {
    const size_t row_start = size_t{run.y} * mask.size().width;
    block.AddRun(0, row_start + run.begin - done);
    block.AddRun(1, run.end - run.begin);
    done = row_start + run.end;
  }
  block.AddRun(0, mask.size().pixels() - done);
  return {block.Finish(), CrcOfBytes(mask)};
}

MaskArrayWriter::MaskArrayWriter(OutputFile& file, int frames, Size size)
    : zip_(file), shape_{frames, size.height, size.width}, size_(size), frames_left_(frames) {}

MaskArrayWriter::MaskArrayWriter(OutputFile& file, Size size)
    : zip_(file), shape_{size.height, size.width}, size_(size), frames_left_(1) {}

absl::Status MaskArrayWriter::Start() {
  if (bytes_ > 0) return absl::OkStatus();
  const std::string header = NpyHeaderText(shape_);
  bytes_ = header.size();
  crc_ = crc32_gzip_refl(0, AsBytes(header).data(), header.size());
  SG_RETURN_IF_ERROR(zip_.BeginStream("masks.npy"));
  return zip_.Append(AsBytes(StoredBlock(header, false)));
}

absl::Status MaskArrayWriter::Append(const Frame& frame) {
  SG_RETURN_IF_ERROR(Start());
  --frames_left_;
  bytes_ += size_.pixels();
  crc_ = crc32_combine(crc_, frame.crc, static_cast<z_off_t>(size_.pixels()));
  return zip_.Append(AsBytes(frame.deflated));
}

absl::Status MaskArrayWriter::Finish() {
  if (frames_left_ != 0) return absl::InternalError("a mask array was not given as many frames as it states");
  SG_RETURN_IF_ERROR(Start());
  SG_RETURN_IF_ERROR(zip_.Append(AsBytes(StoredBlock("", true))));
  SG_RETURN_IF_ERROR(zip_.EndStream(bytes_, crc_));
  return zip_.Finish();
}

std::string EncodeMaskArray(int frames, Size size, const std::function<BitMask(int)>& mask_at) {
  MemoryFile file;
  MaskArrayWriter writer(file, frames, size);
  for (int i = 0; i < frames; ++i) writer.Append(MaskArrayWriter::Compress(mask_at(i))).IgnoreError();
  writer.Finish().IgnoreError();
  return std::move(file.contents());
}

std::string EncodeRoi(const BitMask& roi) {
  MemoryFile file;
  MaskArrayWriter writer(file, roi.size());
  writer.Append(MaskArrayWriter::Compress(roi)).IgnoreError();
  writer.Finish().IgnoreError();
  return std::move(file.contents());
}

}  // namespace swellgrid
