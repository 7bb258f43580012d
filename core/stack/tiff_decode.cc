#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "core/stack/formats.h"
#include "core/stack/samples.h"
#include "core/stack/tiff_file.h"

namespace swellgrid {
namespace {

// Uncompressed colour is read in pieces of this size, so that it is still in cache when it is made grey.
constexpr size_t kPieceBytes = 256 << 10;

template <typename T>
void AddUp(uint8_t* row, size_t bytes, size_t step) {
  T* samples = reinterpret_cast<T*>(row);
  for (size_t first = 0; first < step; ++first) {
    T sum = 0;
    for (size_t i = first; i < bytes / sizeof(T); i += step) samples[i] = sum += samples[i];
  }
}

void UndoPredictor(const TiffPage& page, MutableBytes rows) {
  const size_t sample_bytes = page.bits / 8;
  const size_t row_bytes = page.chunk_row_bytes();
  const size_t step = page.chunk_samples();
  for (uint8_t* row = rows.data(); row < rows.data() + rows.size(); row += row_bytes) {
    if (page.predictor == PREDICTOR_FLOATINGPOINT) {
      // The row holds every sample's highest byte, then every second highest, and so on.
      thread_local Buffer scratch;
      AddUp<uint8_t>(row, row_bytes, step);
      const uint8_t* stored =
          static_cast<uint8_t*>(std::memcpy(RoomIn(scratch, row_bytes).data(), row, row_bytes));
      for (size_t byte = sample_bytes; byte-- > 0;) {
        for (size_t i = byte; i < row_bytes; i += sample_bytes) row[i] = *stored++;
      }
    } else {
      (sample_bytes == 1   ? AddUp<uint8_t>
       : sample_bytes == 2 ? AddUp<uint16_t>
       : sample_bytes == 4 ? AddUp<uint32_t>
                           : AddUp<uint64_t>)(row, row_bytes, step);
    }
  }
}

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
    if (!page_.compressed()) {
      const uint64_t start = contiguous_
                                 ? file_.ChunkOffset(0) + chunk * page_.chunk.height * page_.chunk_row_bytes()
                                 : file_.ChunkOffset(chunk);
      SG_RETURN_IF_ERROR(source_.ReadAt(start + shift_ + first_row * page_.chunk_row_bytes(), into));
      if (page_.bits_reversed) TIFFReverseBits(into.data(), static_cast<tmsize_t>(into.size()));
    } else if (page_.compression == COMPRESSION_ADOBE_DEFLATE) {
      SG_RETURN_IF_ERROR(InflateChunk(chunk, into));
    } else {
      SG_RETURN_IF_ERROR(file_.DecodeChunk(page_, chunk, into));
      if (page_.compression != COMPRESSION_PACKBITS) return absl::OkStatus();
      // libtiff has swapped the bytes, which a float predictor's rows never need.
      if (page_.swapped && page_.predictor == PREDICTOR_FLOATINGPOINT) SwapBytes(page_.bits / 8, into);
      if (page_.predictor > PREDICTOR_NONE) UndoPredictor(page_, into);
      return absl::OkStatus();
    }
    if (page_.swapped && page_.bits % 8 == 0 && page_.predictor != PREDICTOR_FLOATINGPOINT) {
      SwapBytes(page_.bits / 8, into);
    }
    if (page_.predictor > PREDICTOR_NONE) UndoPredictor(page_, into);
    return absl::OkStatus();
  }

  // Not through libtiff, which stops when it has enough bytes and so accepts a damaged stream unchecked.
  absl::Status InflateChunk(uint32_t chunk, MutableBytes into) {
    thread_local Buffer stream_scratch;
    thread_local Buffer padded_scratch;
    // The rows of a last chunk that lie below the frame may be stored too.
    const size_t padded_bytes = page_.chunk.height * page_.chunk_row_bytes();
    const MutableBytes stream =
        RoomIn(stream_scratch, std::min<uint64_t>(file_.ChunkBytes(chunk), 2 * padded_bytes + 1024));
    SG_RETURN_IF_ERROR(source_.ReadAt(file_.ChunkOffset(chunk), stream));
    if (page_.bits_reversed) TIFFReverseBits(stream.data(), static_cast<tmsize_t>(stream.size()));
    const MutableBytes room = padded_bytes == into.size() ? into : RoomIn(padded_scratch, padded_bytes);
    SG_ASSIGN_OR_RETURN(const size_t filled, Inflate(stream, room));
    if (filled < into.size()) return BadInput("the pixels are damaged: some are missing");
    if (room.data() != into.data()) std::memcpy(into.data(), room.data(), into.size());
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

absl::StatusOr<Effort> DecodeTiff(Source& source, Canvas& canvas) {
  const FrameRequest& request = canvas.request();
  SG_ASSIGN_OR_RETURN(const std::unique_ptr<TiffFile> file, TiffFile::Open(source, request.offset));
  SG_ASSIGN_OR_RETURN(const TiffPage page, file->Page(request.first_channel));
  const uint64_t skipped = request.offset == 0 ? request.page : 0;
  if (skipped != 0 && !file->IsContiguous(page)) return BadInput("it has no frame {}", request.page);
  SG_ASSIGN_OR_RETURN(const MutableBytes grey, canvas.Begin(page.format, page.orientation));
  const uint64_t shift = skipped * page.format.size.height * page.chunk_row_bytes();
  return PageDecoder(source, *file, page, request.first_channel, shift, grey).Decode();
}

}  // namespace swellgrid
