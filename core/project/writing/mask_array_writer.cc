#include "core/project/writing/mask_array_writer.h"

#include <isa-l/crc.h>
#include <zlib.h>

#include <algorithm>

#include "core/formats/npy/npy_header.h"
#include "core/formats/zip/deflater.h"
#include "core/formats/zip/memory_file.h"

namespace swellgrid {
namespace {

std::string StoredBlock(std::string_view contents, bool last) {
  const int size = static_cast<int>(contents.size());
  std::string block;
  for (const int byte : {last ? 1 : 0, size, size >> 8, ~size, ~size >> 8}) block += static_cast<char>(byte);
  return block.append(contents);
}

}  // namespace

MaskArrayWriter::Frame MaskArrayWriter::Compress(const BitMask& mask) {
  // A band at a time, which stays in cache.
  constexpr int kBandBytes = 120 << 10;
  const auto [height, width] = mask.size();
  const int band_rows = std::min(kBandBytes / width + 1, height);
  const Buffer band(static_cast<size_t>(band_rows) * width);
  Deflater deflater(Deflater::Wrapper::kNone);
  uint32_t crc = 0;
  for (int top = 0; top < height; top += band_rows) {
    size_t size = 0;
    for (int y = top; y < std::min(top + band_rows, height); ++y, size += width)
      mask.UnpackRow(y, 1, band.data() + size);
    crc = crc32_gzip_refl(crc, band.data(), size);
    deflater.Append({band.data(), size});
  }
  return {deflater.FinishAsPart(), crc};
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
