// A TIFF file's directories, through libtiff.

#ifndef SWELLGRID_CORE_STACK_TIFF_FILE_H_
#define SWELLGRID_CORE_STACK_TIFF_FILE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/image.h"
#include "core/stack/source.h"

struct tiff;

namespace swellgrid {

// How one page's pixels are stored. A chunk is a strip or a tile; chunks go across, then down, then by plane.
struct TiffPage {
  // As stored, after widening.
  FrameFormat format;
  int orientation = 1;
  int bits = 8;
  int samples = 1;
  bool is_signed = false;
  bool is_half_float = false;
  bool is_colour = false;
  bool is_lossy = false;
  bool in_planes = false;
  bool tiled = false;
  bool swapped = false;
  bool bits_reversed = false;
  uint16_t compression = 1;
  uint16_t predictor = 1;
  Size chunk;

  bool compressed() const { return compression != 1; }
  int chunk_samples() const { return in_planes ? 1 : samples; }
  size_t chunk_row_bytes() const {
    return (static_cast<size_t>(chunk.width) * chunk_samples() * bits + 7) / 8;
  }
  uint32_t chunks_across() const { return (format.size.width + chunk.width - 1) / chunk.width; }
  uint32_t chunks_per_plane() const {
    return chunks_across() * ((format.size.height + chunk.height - 1) / chunk.height);
  }
  uint32_t chunks() const { return chunks_per_plane() * (in_planes ? samples : 1); }
  // The first row of a chunk in the frame, and how many of its rows lie in the frame.
  int TopOf(uint32_t index) const { return index % chunks_per_plane() / chunks_across() * chunk.height; }
  int RowsOf(uint32_t index) const { return std::min(chunk.height, format.size.height - TopOf(index)); }
};

// For one thread at a time. Calls are about the current directory.
class TiffFile {
 public:
  // Starts at the directory at `offset`, or at the first if that is 0. `source` must outlive the file.
  static absl::StatusOr<std::unique_ptr<TiffFile>> Open(Source& source, uint64_t offset);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  // False after the last directory.
  absl::StatusOr<bool> NextDirectory();
  uint64_t directory_offset() const;
  bool is_thumbnail() const;
  std::string_view description() const;

  // Refuses a feature that we lack, and chunks that the file does not hold.
  absl::StatusOr<TiffPage> Page(bool first_channel);
  uint64_t ChunkOffset(uint32_t chunk) const;
  uint64_t ChunkBytes(uint32_t chunk) const;
  // Whether the pixels lie uncompressed in one piece, row after row and plane after plane.
  bool IsContiguous(const TiffPage& page) const;
  // Decompresses, undoes the predictor and puts the bytes in the host's order. A warning is an error.
  absl::Status DecodeChunk(const TiffPage& page, uint32_t chunk, MutableBytes into);

 private:
  struct Callbacks;

  explicit TiffFile(Source& source) : source_(source) {}

  absl::Status Failure() const;
  absl::Status ReadSampleFormat(TiffPage& page) const;
  absl::Status ReadCompression(TiffPage& page);
  absl::Status ReadColours(TiffPage& page, bool first_channel) const;
  absl::Status ReadChunks(TiffPage& page) const;

  Source& source_;
  tiff* tiff_ = nullptr;
  uint64_t position_ = 0;
  // Since the last step began: libtiff's first error, the first failed read, and whether a read passed the
  // end.
  std::string complaint_;
  absl::Status read_error_;
  bool read_past_end_ = false;
  bool decoding_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_STACK_TIFF_FILE_H_
