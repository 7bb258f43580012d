// A TIFF file's directories, through libtiff.

#ifndef SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_FILE_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "core/base/image.h"
#include "core/formats/image/source.h"
#include "core/formats/image/tiff/tiff_tag.h"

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
  bool is_long_integer = false;
  bool is_colour = false;
  bool has_alpha = false;
  bool is_lossy = false;
  bool in_planes = false;
  bool tiled = false;
  bool swapped = false;
  bool bits_reversed = false;
  uint16_t compression = 1;
  uint16_t predictor = 1;
  Size chunk;
  // The most that a chunk may store, with those that lie below the frame.
  int padded_rows = 0;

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
//
// libtiff takes longer to read a directory than a small frame takes to copy. So it is spared those that
// repeat the last one that it read, but for where their uncompressed strips lie.
class TiffFile {
 public:
  // Starts at the first directory. Once `source` is gone, the file may only be destroyed or be given
  // another by GoToRepeat.
  static absl::StatusOr<std::unique_ptr<TiffFile>> Open(Source& source);
  // Starts at the directory at `offset`, or at the first if that is 0, and leaves its private tags unread:
  // the one directory of an ImageJ file has a label for each of its frames.
  static absl::StatusOr<std::unique_ptr<TiffFile>> OpenForPixels(Source& source, uint64_t offset);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  // False after the last directory.
  absl::StatusOr<bool> NextDirectory();
  // Goes to the directory at `offset`, or to the first if that is 0, only if it is such a repeat.
  // `source` may be another file, which then takes the place of this one's.
  bool GoToRepeat(Source& source, uint64_t offset);
  // Whether NextDirectory has found no other.
  bool in_first_directory() const { return directories_left_.empty(); }
  uint64_t directory_offset() const { return directory_; }
  // `frame_pixels` is that of the pages before it, or 0.
  bool IsThumbnail(uint64_t frame_pixels) const;
  std::string_view description() const;
  std::string_view software() const;
  // The text under a tag that libtiff does not know.
  std::string_view PrivateText(uint32_t tag) const;
  // Each is 0 if it is not stated.
  double x_resolution() const;
  double y_resolution() const;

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

  explicit TiffFile(Source& source) : source_(&source) {}

  absl::Status Start(const char* mode);
  absl::Status ReadDirectory(uint64_t offset);
  void NoteDirectoryRead();
  absl::Status Failure() const;
  // The tag's value, or `absent`. `T` must be the type that libtiff documents for the tag.
  template <typename T>
  T Field(uint32_t tag, T absent) const {
    T value{};
    return GetField(tag, static_cast<void*>(&value)) ? value : absent;
  }
  bool GetField(uint32_t tag, void* value) const;
  absl::Status ReadSampleFormat(TiffPage& page) const;
  absl::Status ReadCompression(TiffPage& page);
  absl::StatusOr<uint16_t> PrepareJpeg(const TiffPage& page, uint16_t photometric) const;
  absl::Status ReadColours(TiffPage& page, bool first_channel) const;
  absl::Status ReadChunks(TiffPage& page) const;

  Source* source_;
  tiff* tiff_ = nullptr;
  uint64_t position_ = 0;
  // libtiff's first error since the last step began.
  std::string complaint_;
  bool read_past_end_ = false;
  bool decoding_ = false;
  // Whether libtiff passed over a tag that decides the pixels.
  bool lost_a_tag_ = false;
  // The directory whose private tags are hidden from libtiff, or 0.
  uint64_t bare_directory_ = 0;
  bool pixels_only_ = false;
  uint64_t directory_ = 0;
  std::unordered_set<uint64_t> directories_left_;
  // Of the directory that libtiff holds, unless nothing can repeat it.
  std::optional<DirectoryContents> held_;
  // From that directory's strips to the current one's, modulo 2^64.
  uint64_t strip_shift_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_TIFF_TIFF_FILE_H_
