#include "core/stack/tiff_file.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/stack/formats.h"
#include "core/stack/tiff_tag.h"

namespace swellgrid {
namespace {

constexpr int kMaxSamples = 16;
// libtiff sizes its tables and its copy of a strip by what the file states.
constexpr tmsize_t kMaxAllocation = tmsize_t{3} << 30;

template <typename T>
T Field(TIFF* tiff, uint32_t tag, T absent) {
  TIFFGetField(tiff, tag, &absent);
  return absent;
}

std::string NameOfColours(uint16_t photometric) {
  switch (photometric) {
    case PHOTOMETRIC_SEPARATED:
      return "CMYK";
    case PHOTOMETRIC_YCBCR:
      return "YCbCr without JPEG";
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
      return "L*a*b*";
    default:
      return fmt::format("photometric interpretation {}", photometric);
  }
}

}  // namespace

struct TiffFile::Callbacks {
  static TiffFile& FileOf(void* handle) { return *static_cast<TiffFile*>(handle); }

  static tmsize_t Read(thandle_t handle, void* into, tmsize_t size) {
    TiffFile& file = FileOf(handle);
    if (!file.source_.Holds(file.position_, size)) {
      file.read_past_end_ = true;
      return 0;
    }
    const absl::Status read =
        file.source_.ReadAt(file.position_, MutableBytes(static_cast<uint8_t*>(into), size));
    file.read_error_.Update(read);
    file.position_ += size;
    return read.ok() ? size : 0;
  }
  static tmsize_t Write(thandle_t, void*, tmsize_t) { return -1; }
  static toff_t Seek(thandle_t handle, toff_t offset, int whence) {
    TiffFile& file = FileOf(handle);
    const uint64_t origin =
        whence == SEEK_CUR ? file.position_ : (whence == SEEK_END ? file.source_.size() : 0);
    return file.position_ = origin + offset;
  }
  static int Close(thandle_t) { return 0; }
  static toff_t FileSize(thandle_t handle) { return FileOf(handle).source_.size(); }

  static int Error(TIFF*, void* handle, const char*, const char* format, va_list arguments) {
    if (std::string& complaint = FileOf(handle).complaint_; complaint.empty()) {
      std::array<char, 200> text{};
      std::vsnprintf(text.data(), text.size(), format, arguments);
      complaint = text.data();
    }
    return 1;
  }
  // Microscopes' private tags draw warnings that say nothing of the pixels, and so do these three.
  static int Warning(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments) {
    const std::string_view text = format;
    const bool harmless = text.starts_with("Old-style LZW") || text.starts_with("JPEG strip size exceeds") ||
                          text.starts_with("The JPEG strip/tile is encoded with progressive");
    return FileOf(handle).decoding_ && !harmless ? Error(tiff, handle, module, format, arguments) : 1;
  }
};

absl::StatusOr<std::unique_ptr<TiffFile>> TiffFile::Open(Source& source, uint64_t offset) {
  std::unique_ptr<TiffFile> file(new TiffFile(source));
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxAllocation);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::Error, file.get());
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::Warning, file.get());
  // m: no mapping; c: strips as they are stored; h: no first directory.
  file->tiff_ = TIFFClientOpenExt("TIFF", offset == 0 ? "rmc" : "rmch", file.get(), Callbacks::Read,
                                  Callbacks::Write, Callbacks::Seek, Callbacks::Close, Callbacks::FileSize,
                                  nullptr, nullptr, options.get());
  if (file->tiff_ == nullptr || (offset != 0 && TIFFSetSubDirectory(file->tiff_, offset) == 0)) {
    return file->Failure();
  }
  return file;
}

TiffFile::~TiffFile() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

absl::Status TiffFile::Failure() const {
  if (!read_error_.ok()) return read_error_;
  if (read_past_end_) return CutShort();
  return BadInput("the TIFF is damaged: {}", complaint_.empty() ? "its directories form a loop" : complaint_);
}

absl::StatusOr<bool> TiffFile::NextDirectory() {
  if (TIFFLastDirectory(tiff_) != 0) return false;
  complaint_.clear();
  if (TIFFReadDirectory(tiff_) == 0) return Failure();
  return true;
}

uint64_t TiffFile::directory_offset() const { return TIFFCurrentDirOffset(tiff_); }

bool TiffFile::is_thumbnail() const {
  return (Field<uint32_t>(tiff_, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0;
}

std::string_view TiffFile::description() const {
  return Field<const char*>(tiff_, TIFFTAG_IMAGEDESCRIPTION, "");
}

uint64_t TiffFile::ChunkOffset(uint32_t chunk) const { return TIFFGetStrileOffset(tiff_, chunk); }

uint64_t TiffFile::ChunkBytes(uint32_t chunk) const { return TIFFGetStrileByteCount(tiff_, chunk); }

absl::StatusOr<TiffPage> TiffFile::Page(bool first_channel) {
  // libtiff passes over a tag that it could not read, and the default in its place may give wrong pixels.
  if (read_past_end_ || !read_error_.ok()) return Failure();
  TiffPage page;
  SG_ASSIGN_OR_RETURN(page.format.size, FrameSize(Field<uint32_t>(tiff_, TIFFTAG_IMAGELENGTH, 0),
                                                  Field<uint32_t>(tiff_, TIFFTAG_IMAGEWIDTH, 0)));
  if (Field<uint32_t>(tiff_, TIFFTAG_IMAGEDEPTH, 1) > 1) {
    return BadInput("a TIFF with several slices in one page (ImageDepth) is not supported");
  }
  page.orientation = Field<uint16_t>(tiff_, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  SG_RETURN_IF_ERROR(ReadSampleFormat(page));
  SG_RETURN_IF_ERROR(ReadCompression(page));
  SG_RETURN_IF_ERROR(ReadColours(page, first_channel));
  SG_RETURN_IF_ERROR(ReadChunks(page));
  return page;
}

absl::Status TiffFile::ReadSampleFormat(TiffPage& page) const {
  using enum PixelType;
  page.bits = Field<uint16_t>(tiff_, TIFFTAG_BITSPERSAMPLE, 1);
  page.samples = Field<uint16_t>(tiff_, TIFFTAG_SAMPLESPERPIXEL, 1);
  page.in_planes =
      page.samples > 1 && Field<uint16_t>(tiff_, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  page.swapped = TIFFIsByteSwapped(tiff_) != 0;
  page.bits_reversed = Field<uint16_t>(tiff_, TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB;
  if (page.samples > kMaxSamples) {
    return BadInput("the TIFF has {} samples to a pixel, and the limit is {}", page.samples, kMaxSamples);
  }
  const auto format = Field<uint16_t>(tiff_, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP) {
    return BadInput("a TIFF with complex samples is not supported");
  }
  const bool is_float = format == SAMPLEFORMAT_IEEEFP;
  page.is_signed = format == SAMPLEFORMAT_INT;
  page.is_half_float = is_float && page.bits == 16;
  if (is_float && (page.bits == 16 || page.bits == 32 || page.bits == 64)) {
    page.format.type = page.bits == 64 ? kFloat64 : kFloat32;
  } else if (!is_float && page.bits >= 1 && page.bits <= 8) {
    page.format.type = page.is_signed ? kInt8 : kUint8;
  } else if (!is_float && page.bits > 8 && page.bits <= 16) {
    page.format.type = page.is_signed ? kInt16 : kUint16;
  } else if (!is_float && page.bits == 32) {
    page.format.type = page.is_signed ? kInt32 : kUint32;
  } else {
    return BadInput("a TIFF with {}-bit {} samples is not supported", page.bits,
                    is_float ? "float" : "integer");
  }
  return absl::OkStatus();
}

absl::Status TiffFile::ReadCompression(TiffPage& page) {
  page.compression = Field<uint16_t>(tiff_, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  switch (page.compression) {
    case COMPRESSION_NONE:
      return absl::OkStatus();
    case COMPRESSION_DEFLATE:
      page.compression = COMPRESSION_ADOBE_DEFLATE;
      [[fallthrough]];
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_LZW:
    case COMPRESSION_LZMA:
    case COMPRESSION_ZSTD:
      page.predictor = Field<uint16_t>(tiff_, TIFFTAG_PREDICTOR, PREDICTOR_NONE);
      break;
    case COMPRESSION_PACKBITS:
      // tifffile writes a predictor here, and libtiff drops the tag.
      page.predictor = ShortTag(source_, directory_offset(), TIFFTAG_PREDICTOR).value_or(PREDICTOR_NONE);
      break;
    case COMPRESSION_JPEG:
    case COMPRESSION_WEBP:
      page.is_lossy = true;
      if (page.bits != 8) return BadInput("a TIFF with {}-bit JPEG or WebP is not supported", page.bits);
      break;
    case COMPRESSION_CCITTRLE:
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
      break;
    default:
      const TIFFCodec* codec = TIFFFindCODEC(page.compression);
      return BadInput("TIFF compression {}{} is not supported: save it uncompressed or deflated",
                      page.compression, codec != nullptr ? fmt::format(" ({})", codec->name) : "");
  }
  if (page.predictor > PREDICTOR_FLOATINGPOINT || (page.predictor > PREDICTOR_NONE && page.bits % 8 != 0)) {
    return BadInput("TIFF predictor {} with {}-bit samples is not supported", page.predictor, page.bits);
  }
  return absl::OkStatus();
}

absl::Status TiffFile::ReadColours(TiffPage& page, bool first_channel) const {
  auto photometric = Field<uint16_t>(tiff_, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric == PHOTOMETRIC_YCBCR && page.compression == COMPRESSION_JPEG && !page.in_planes) {
    TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    photometric = PHOTOMETRIC_RGB;
  }
  page.is_colour = photometric == PHOTOMETRIC_RGB && page.samples >= 3;
  if (page.is_colour) return absl::OkStatus();
  if (photometric > PHOTOMETRIC_PALETTE && (page.samples > 1 || photometric == PHOTOMETRIC_LOGL)) {
    return BadInput("a TIFF in {} is not supported", NameOfColours(photometric));
  }
  if (page.samples > 2 && !first_channel) {
    return BadInput("the TIFF has {} samples to a pixel that are not RGB; `--channel first` reads the first",
                    page.samples);
  }
  return absl::OkStatus();
}

absl::Status TiffFile::ReadChunks(TiffPage& page) const {
  const Size size = page.format.size;
  page.tiled = TIFFIsTiled(tiff_) != 0;
  const uint64_t height =
      page.tiled ? Field<uint32_t>(tiff_, TIFFTAG_TILELENGTH, 0)
                 : std::min<uint32_t>(Field<uint32_t>(tiff_, TIFFTAG_ROWSPERSTRIP, ~0U), size.height);
  const uint64_t width = page.tiled ? Field<uint32_t>(tiff_, TIFFTAG_TILEWIDTH, 0) : size.width;
  constexpr int kAnyTileSide = 2048;
  if (height == 0 || width == 0 || height > std::max(2 * size.height, kAnyTileSide) ||
      width > std::max(2 * size.width, kAnyTileSide)) {
    return BadInput("the TIFF is damaged: it has tiles of {}×{} in a frame of {}", height, width,
                    ToString(size));
  }
  page.chunk = {static_cast<int>(height), static_cast<int>(width)};
  for (uint32_t chunk = 0; chunk < page.chunks(); ++chunk) {
    const uint64_t needed =
        page.compressed() ? ChunkBytes(chunk) : page.RowsOf(chunk) * page.chunk_row_bytes();
    if (!source_.Holds(ChunkOffset(chunk), needed)) return CutShort();
    if (ChunkOffset(chunk) == 0 || needed == 0 || ChunkBytes(chunk) < needed) {
      return BadInput("the TIFF is damaged: pixels are missing from its {} {}", page.tiled ? "tile" : "strip",
                      chunk);
    }
  }
  return absl::OkStatus();
}

bool TiffFile::IsContiguous(const TiffPage& page) const {
  if (page.compressed() || page.tiled) return false;
  for (uint32_t chunk = 1; chunk < page.chunks(); ++chunk) {
    if (ChunkOffset(chunk) != ChunkOffset(chunk - 1) + page.RowsOf(chunk - 1) * page.chunk_row_bytes())
      return false;
  }
  return true;
}

absl::Status TiffFile::DecodeChunk(const TiffPage& page, uint32_t chunk, MutableBytes into) {
  complaint_.clear();
  decoding_ = true;
  const auto size = static_cast<tmsize_t>(into.size());
  const tmsize_t got =
      (page.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff_, chunk, into.data(), size);
  decoding_ = false;
  if (got != size && complaint_.empty()) complaint_ = "pixels are missing";
  return complaint_.empty() ? absl::OkStatus() : Failure();
}

}  // namespace swellgrid
