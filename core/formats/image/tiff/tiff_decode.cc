#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "core/formats/image/decompress.h"
#include "core/formats/image/formats.h"
#include "core/formats/image/samples.h"
#include "core/formats/image/tiff/tiff_file.h"
#include "core/formats/image/tiff/tiff_predictor.h"

namespace swellgrid {
namespace {

// Uncompressed colour is read in pieces of this size, so that it is still in cache when it is made grey.
constexpr size_t kPieceBytes = 256 << 10;

// The others are left to libtiff.
bool IsDecompressedHere(const TiffPage& page) {
  return page.compression == COMPRESSION_ADOBE_DEFLATE || page.compression == COMPRESSION_LZW ||
         page.compression == COMPRESSION_PACKBITS || page.compression == COMPRESSION_ZSTD;
}

absl::StatusOr<size_t> DecompressStream(const TiffPage& page, Bytes stream, MutableBytes into) {
  switch (page.compression) {
    case COMPRESSION_LZW:
      return DecompressLzw(stream, into);
    case COMPRESSION_PACKBITS:
      return DecompressPackBits(stream, page.chunk_row_bytes(), into);
    case COMPRESSION_ZSTD:
      return DecompressZstd(stream, into);
    default:
      return Inflate(stream, into);
  }
}

// Before TIFF 5 its codes began with the lowest bit.
bool IsOldLzw(Bytes stream) { return stream.size() >= 2 && stream[0] == 0 && (stream[1] & 1) != 0; }

// Turns one page's chunks into grey rows.
class PageDecoder {
 public:
  // `shift` is added to each chunk's offset.
  PageDecoder(Source& source, TiffFile& file, const TiffPage& page, bool first_channel, uint64_t shift,
              MutableBytes grey)
      : source_(source),
        file_(file),
        page_(page),
        shift_(shift),
        grey_(grey),
        luma_(page.is_colour && !first_channel),
        sample_bytes_(SizeOf(page.format.type)),
        widened_(page.bits != 8 * sample_bytes_),
        contiguous_(file.IsContiguous(page)) {}

  absl::StatusOr<Effort> Decode() {
    if (contiguous_) page_.chunk.height = page_.format.size.height;
    const bool in_place = !page_.tiled && !luma_ && !widened_ && page_.chunk_samples() == 1;
    for (uint32_t chunk = 0; chunk < page_.chunks_per_plane(); ++chunk) {
      const int rows = page_.RowsOf(chunk);
      if (in_place) {
        const size_t row_bytes = page_.format.row_bytes();
        SG_RETURN_IF_ERROR(
            ReadRows(chunk, 0, grey_.subspan(page_.TopOf(chunk) * row_bytes, rows * row_bytes)));
        continue;
      }
      const int step = page_.compressed() ? rows : std::max<int>(1, kPieceBytes / page_.chunk_row_bytes());
      for (int row = 0; row < rows; row += step)
        SG_RETURN_IF_ERROR(Convert(chunk, row, std::min(step, rows - row)));
    }
    return in_place && !page_.compressed() ? Effort::kCopied : Effort::kDecoded;
  }

 private:
  // Some rows of a chunk, and of the same chunk in the other planes, into the frame.
  absl::Status Convert(uint32_t chunk, int first_row, int rows) {
    thread_local Buffer stored_scratch;
    thread_local Buffer wide_scratch;
    const int planes = page_.in_planes && luma_ ? 3 : 1;
    const size_t row_bytes = page_.chunk_row_bytes();
    const size_t plane_bytes = rows * row_bytes;
    const MutableBytes stored = RoomIn(stored_scratch, planes * plane_bytes);
    for (int plane = 0; plane < planes; ++plane) {
      SG_RETURN_IF_ERROR(ReadRows(chunk + plane * page_.chunks_per_plane(), first_row,
                                  stored.subspan(plane * plane_bytes, plane_bytes)));
    }

    const int left = chunk % page_.chunks_across() * page_.chunk.width;
    const size_t pixels = std::min(page_.chunk.width, page_.format.size.width - left);
    const size_t row_samples = pixels * page_.chunk_samples();
    const size_t plane_samples = widened_ ? row_samples : plane_bytes / sample_bytes_;
    const SampleLayout layout{.type = page_.format.type,
                              .pixel_step = static_cast<size_t>(page_.chunk_samples()),
                              .channel_step = page_.in_planes ? static_cast<ptrdiff_t>(plane_samples) : 1,
                              .luma = luma_};
    uint8_t* wide = widened_ ? RoomIn(wide_scratch, planes * row_samples * sample_bytes_).data() : nullptr;
    for (int row = 0; row < rows; ++row) {
      const uint8_t* samples = stored.data() + row * row_bytes;
      for (int plane = 0; widened_ && plane < planes; ++plane) {
        Widen(samples + plane * plane_bytes, row_samples, wide + plane * row_samples * sample_bytes_);
      }
      const size_t y = page_.TopOf(chunk) + first_row + row;
      ToGrey(layout, widened_ ? wide : samples, pixels,
             &grey_[y * page_.format.row_bytes() + left * sample_bytes_]);
    }
    return absl::OkStatus();
  }

  void Widen(const uint8_t* stored, size_t count, uint8_t* wide) const {
    if (page_.is_half_float) {
      WidenHalfFloats(stored, count, wide);
    } else {
      UnpackBits(stored, page_.bits, page_.is_signed, count, wide);
    }
  }

  // A chunk's samples in the host's byte order. A compressed chunk is read whole.
  absl::Status ReadRows(uint32_t chunk, int first_row, MutableBytes into) {
    SG_RETURN_IF_ERROR(page_.compressed() ? Decompress(chunk, into) : Copy(chunk, first_row, into));
    if (page_.is_long_integer && !LongIntegersToFloats(page_.is_signed, into))
      return BadInput("a TIFF with 64-bit integers past 2^53 is not supported");
    return absl::OkStatus();
  }

  absl::Status ReadStored(uint64_t offset, MutableBytes into) {
    SG_RETURN_IF_ERROR(source_.ReadAt(offset, into));
    if (page_.bits_reversed) TIFFReverseBits(into.data(), static_cast<tmsize_t>(into.size()));
    return absl::OkStatus();
  }

  absl::Status Copy(uint32_t chunk, int first_row, MutableBytes into) {
    const size_t row_bytes = page_.chunk_row_bytes();
    const uint64_t start = contiguous_ ? file_.ChunkOffset(0) + row_bytes * chunk * page_.chunk.height
                                       : file_.ChunkOffset(chunk);
    SG_RETURN_IF_ERROR(ReadStored(start + shift_ + first_row * row_bytes, into));
    UndoByteOrderAndPredictor(page_, into);
    return absl::OkStatus();
  }

  absl::Status Decompress(uint32_t chunk, MutableBytes into) {
    thread_local Buffer stream_scratch;
    thread_local Buffer padded_scratch;
    if (!IsDecompressedHere(page_)) return file_.DecodeChunk(page_, chunk, into);
    const size_t padded_bytes = page_.padded_rows * page_.chunk_row_bytes();
    // Some writers store more rows than even that.
    const size_t most_bytes = std::max(padded_bytes, into.size() + into.size() / 2);
    const MutableBytes stream =
        RoomIn(stream_scratch, std::min<uint64_t>(file_.ChunkBytes(chunk), 2 * most_bytes + 1024));
    SG_RETURN_IF_ERROR(ReadStored(file_.ChunkOffset(chunk), stream));
    if (page_.compression == COMPRESSION_LZW && IsOldLzw(stream))
      return file_.DecodeChunk(page_, chunk, into);

    absl::StatusOr<size_t> filled = DecompressStream(page_, stream, into);
    if (!filled.ok()) {
      const MutableBytes padded = RoomIn(padded_scratch, most_bytes);
      SG_ASSIGN_OR_RETURN(const size_t stored, DecompressStream(page_, stream, padded));
      // Without a checksum, only its length tells a padded stream from one that damage has made longer.
      if (stored % page_.chunk_row_bytes() == 0 ||
          (page_.compression == COMPRESSION_ADOBE_DEFLATE && stored <= padded_bytes)) {
        std::memcpy(into.data(), padded.data(), into.size());
        filled = stored;
      }
    }
    SG_RETURN_IF_ERROR(filled.status());
    if (*filled < into.size()) return BadInput("the pixels are damaged: some are missing");
    UndoByteOrderAndPredictor(page_, into);
    return absl::OkStatus();
  }

  Source& source_;
  TiffFile& file_;
  TiffPage page_;
  uint64_t shift_;
  MutableBytes grey_;
  bool luma_;
  size_t sample_bytes_;
  bool widened_;
  // If so, each plane is read as one strip.
  bool contiguous_;
};

}  // namespace

absl::StatusOr<Effort> DecodeTiff(Source& source, DecodedFrame& decoded) {
  const FrameRequest& request = decoded.request();
  std::shared_ptr<TiffFile>& file = decoded.kept().tiff;
  if (!file || !file->GoToRepeat(source, request.offset)) {
    SG_ASSIGN_OR_RETURN(file, TiffFile::OpenForPixels(source, request.offset));
  }
  SG_ASSIGN_OR_RETURN(const TiffPage page, file->Page(request.first_channel));
  const uint64_t skipped = request.offset == 0 ? request.page : 0;
  if (skipped != 0 && !file->IsContiguous(page)) return BadInput("it has no frame {}", request.page);
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, decoded.Begin(page.format, page.orientation));
  const uint64_t shift = skipped * page.format.size.height * page.chunk_row_bytes();
  return PageDecoder(source, *file, page, request.first_channel, shift, grey).Decode();
}

}  // namespace swellgrid
