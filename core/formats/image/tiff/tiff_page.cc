// What a TIFF directory's tags say of its pixels.

#include <tiffio.h>

#include <algorithm>

#include "core/formats/image/formats.h"
#include "core/formats/image/jpeg_header.h"
#include "core/formats/image/tiff/tiff_file.h"
#include "core/formats/image/tiff/tiff_tag.h"

namespace swellgrid {
namespace {

constexpr int kMaxSamples = 16;
// A chunk that is larger than the frame would take memory out of all proportion.
constexpr uint64_t kAnyChunkBytes = 64 << 20;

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

std::string NameOfCompression(uint16_t compression) {
  switch (compression) {
    case 33003:
    case 33004:
    case 33005:
    case COMPRESSION_JP2000:
      return " (JPEG 2000)";
    case 22610:
    case 34934:
      return " (JPEG XR)";
    case 50002:
    case 52546:
      return " (JPEG XL)";
    case 34933:
      return " (PNG)";
    default:
      const TIFFCodec* codec = TIFFFindCODEC(compression);
      return codec != nullptr ? fmt::format(" ({})", codec->name) : "";
  }
}

}  // namespace

absl::StatusOr<TiffPage> TiffFile::Page(bool first_channel) {
  // libtiff passes over a tag that it could not read, and the default in its place may give wrong pixels.
  if (read_past_end_ || lost_a_tag_) return Failure();
  TiffPage page;
  SG_ASSIGN_OR_RETURN(page.format.size, FrameSize(Field<uint32_t>(TIFFTAG_IMAGELENGTH, 0),
                                                  Field<uint32_t>(TIFFTAG_IMAGEWIDTH, 0)));
  if (Field<uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1) {
    return BadInput("a TIFF with several slices in one page (ImageDepth) is not supported");
  }
  page.orientation = Field<uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  SG_RETURN_IF_ERROR(ReadSampleFormat(page));
  SG_RETURN_IF_ERROR(ReadCompression(page));
  SG_RETURN_IF_ERROR(ReadChunks(page));
  SG_RETURN_IF_ERROR(ReadColours(page, first_channel));
  return page;
}

absl::Status TiffFile::ReadSampleFormat(TiffPage& page) const {
  using enum PixelType;
  page.bits = Field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  page.samples = Field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  page.in_planes = page.samples > 1 && Field<uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  page.swapped = TIFFIsByteSwapped(tiff_) != 0;
  page.bits_reversed = Field<uint16_t>(TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB;
  if (page.samples > kMaxSamples) {
    return BadInput("the TIFF has {} samples to a pixel, and the limit is {}", page.samples, kMaxSamples);
  }
  const auto format = Field<uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP) {
    return BadInput("a TIFF with complex samples is not supported");
  }
  const bool is_float = format == SAMPLEFORMAT_IEEEFP;
  page.is_signed = format == SAMPLEFORMAT_INT;
  page.is_half_float = is_float && page.bits == 16;
  // Luma would have to be truncated to a type that frames lack.
  page.is_long_integer = !is_float && page.bits == 64 && page.samples < 3;
  if (page.is_long_integer || (is_float && (page.bits == 16 || page.bits == 32 || page.bits == 64))) {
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
  page.compression = Field<uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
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
      page.predictor = Field<uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE);
      break;
    case COMPRESSION_PACKBITS:
      // tifffile writes a predictor here, and libtiff drops the tag.
      page.predictor = ShortTag(*source_, directory_offset(), TIFFTAG_PREDICTOR).value_or(PREDICTOR_NONE);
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
      return BadInput("TIFF compression {}{} is not supported: save it uncompressed or deflated",
                      page.compression, NameOfCompression(page.compression));
  }
  if (page.predictor > PREDICTOR_FLOATINGPOINT || (page.predictor > PREDICTOR_NONE && page.bits % 8 != 0)) {
    return BadInput("TIFF predictor {} with {}-bit samples is not supported", page.predictor, page.bits);
  }
  return absl::OkStatus();
}

// Has libtiff turn YCbCr into RGB, and says what the decoded samples then are.
absl::StatusOr<uint16_t> TiffFile::PrepareJpeg(const TiffPage& page, uint16_t photometric) const {
  SG_ASSIGN_OR_RETURN(const JpegHeader jpeg, ReadJpegHeader(*source_, ChunkOffset(0)));
  if (page.chunk_samples() != 3) return photometric;
  // Some writers tag the colours that they gave their JPEG library, not those that it stored.
  if (photometric == PHOTOMETRIC_RGB && jpeg.is_jfif) {
    if (TIFFSetField(tiff_, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR) != 1 ||
        TIFFSetField(tiff_, TIFFTAG_YCBCRSUBSAMPLING, jpeg.sampling_across, jpeg.sampling_down) != 1) {
      return Failure();
    }
  } else if (photometric != PHOTOMETRIC_YCBCR) {
    return photometric;
  }
  if (TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 1) return Failure();
  return PHOTOMETRIC_RGB;
}

absl::Status TiffFile::ReadColours(TiffPage& page, bool first_channel) const {
  auto photometric = Field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (page.compression == COMPRESSION_JPEG) {
    SG_ASSIGN_OR_RETURN(photometric, PrepareJpeg(page, photometric));
  }
  uint16_t extras = 0;
  const uint16_t* kinds = nullptr;
  page.has_alpha = TIFFGetField(tiff_, TIFFTAG_EXTRASAMPLES, &extras, &kinds) == 1 && extras > 0 &&
                   kinds[0] != EXTRASAMPLE_UNSPECIFIED;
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
      page.tiled ? Field<uint32_t>(TIFFTAG_TILELENGTH, 0) : Field<uint32_t>(TIFFTAG_ROWSPERSTRIP, ~0U);
  const uint64_t width = page.tiled ? Field<uint32_t>(TIFFTAG_TILEWIDTH, 0) : size.width;
  const uint64_t most_pixels =
      std::max(4 * size.pixels(), kAnyChunkBytes * 8 / (page.chunk_samples() * page.bits));
  if (height == 0 || width == 0) return BadInput("the TIFF is damaged: its strips or tiles have no size");
  if (page.tiled && (height * width > most_pixels || std::max(height, width) > 2 * kMaxFrameSide)) {
    return BadInput("it has tiles of {}×{} in a frame of {}, and the limit is 64 MiB or four times the frame",
                    height, width, ToString(size));
  }
  page.chunk = {static_cast<int>(page.tiled ? height : std::min<uint64_t>(height, size.height)),
                static_cast<int>(width)};
  // A huge count of rows only means that there is one strip.
  page.padded_rows =
      height <= kMaxFrameSide && height * width <= most_pixels ? static_cast<int>(height) : page.chunk.height;
  for (uint32_t chunk = 0; chunk < page.chunks(); ++chunk) {
    const uint64_t needed =
        page.compressed() ? ChunkBytes(chunk) : page.RowsOf(chunk) * page.chunk_row_bytes();
    if (!source_->Holds(ChunkOffset(chunk), needed)) return CutShort();
    if (ChunkOffset(chunk) == 0 || needed == 0 || ChunkBytes(chunk) < needed) {
      return BadInput("the TIFF is damaged: pixels are missing from its {} {}", page.tiled ? "tile" : "strip",
                      chunk);
    }
  }
  return absl::OkStatus();
}

}  // namespace swellgrid
