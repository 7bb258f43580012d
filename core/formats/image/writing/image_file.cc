#include "core/formats/image/writing/image_file.h"

#include <utility>

#include "core/formats/image/writing/containers.h"

namespace swellgrid {
namespace {

constexpr int kFrameJpegQuality = 95;

}  // namespace

ImageWriter::ImageWriter(OutputFile& file, ImageFormat format, ImageShape shape)
    : file_(file), format_(format), shape_(shape) {
  if (format == ImageFormat::kPng) pending_ = PngHead(shape);
  if (format == ImageFormat::kTiff) {
    pending_ = PlainTiffHead(shape);
    file.Expect(pending_.size() + shape.bytes());
  }
}

absl::Status ImageWriter::Append(Bytes piece) {
  if (format_ == ImageFormat::kJpeg || format_ == ImageFormat::kBmp) {
    pending_.reserve(shape_.bytes());
    pending_ += AsText(piece);
    return absl::OkStatus();
  }
  std::string after = format_ == ImageFormat::kPng ? OpenChunk(pending_, "IDAT", piece) : "";
  SG_RETURN_IF_ERROR(file_.Append(AsBytes(std::exchange(pending_, std::move(after)))));
  return file_.Append(piece);
}

absl::Status ImageWriter::Finish() {
  if (format_ == ImageFormat::kPng) PutChunk(pending_, "IEND", {});
  if (format_ == ImageFormat::kBmp) pending_ = EncodeBmp(shape_, AsBytes(pending_).data());
  if (format_ == ImageFormat::kJpeg) {
    SG_ASSIGN_OR_RETURN(pending_, EncodeJpeg(shape_, AsBytes(pending_).data(), kFrameJpegQuality));
  }
  SG_RETURN_IF_ERROR(file_.Append(AsBytes(pending_)));
  return file_.Close();
}

}  // namespace swellgrid
