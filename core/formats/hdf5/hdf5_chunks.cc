#include "core/formats/hdf5/hdf5_chunks.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "core/base/buffer.h"

namespace swellgrid {
namespace {

constexpr size_t kMaxChunkBytes = 512 << 20;
// What checksums and the headers of filters may add to a chunk.
constexpr size_t kFilterOverhead = 1024;
constexpr size_t kScaleOffsetHeader = 21;

// A chunk on its way back through the filters, of which only the size is wanted.
class Unfiltering {
 public:
  Unfiltering(Bytes stored, ChunkContents stated) : known_(stored), size_(stored.size()), stated_(stated) {}

  // False if the filter would fail, or give far too much.
  bool Undo(H5Z_filter_t filter) {
    constexpr size_t kWord = 4;
    const Bytes input = std::exchange(known_, {});
    switch (filter) {
      case H5Z_FILTER_DEFLATE:
        return Inflate(input);
      case H5Z_FILTER_SHUFFLE:
        // The first byte stays in its place.
        known_ = input.first(std::min<size_t>(input.size(), 1));
        return true;
      case H5Z_FILTER_FLETCHER32:
        if (size_ < kWord) return false;
        size_ -= kWord;
        known_ = input.first(std::min(input.size(), size_));
        return true;
      case H5Z_FILTER_SZIP:
        // It begins with its size.
        if (input.size() < kWord) return false;
        size_ = 0;
        for (size_t i = 0; i < kWord; ++i) size_ |= size_t{input[i]} << 8 * i;
        return size_ <= stated_.bytes + kFilterOverhead;
      case H5Z_FILTER_NBIT:
        return Unpack(0, stated_.significant_bits);
      case H5Z_FILTER_SCALEOFFSET:
        // Its header begins with the width of a packed element, and is left out if nothing was packed.
        return size_ == stated_.bytes || (!input.empty() && Unpack(kScaleOffsetHeader, input[0]));
      default:
        return false;
    }
  }

  size_t size() const { return size_; }

 private:
  bool Unpack(size_t header_bytes, size_t element_bits) {
    return std::exchange(size_, stated_.bytes) >= header_bytes + stated_.elements * element_bits / 8;
  }

  bool Inflate(Bytes stream) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    Buffer room(stated_.bytes + kFilterOverhead);
    if (libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(), room.data(), room.size(),
                                   &size_) != LIBDEFLATE_SUCCESS) {
      return false;
    }
    inflated_ = std::move(room);
    known_ = inflated_.bytes().first(size_);
    return true;
  }

  // Its first bytes, or all, or none after a filter whose work is not repeated here.
  Bytes known_;
  size_t size_;
  ChunkContents stated_;
  Buffer inflated_;
};

size_t StoredSizeOf(const Hdf5Handle& type) {
  // A length, the address of a heap and a place in it.
  constexpr size_t kVariableTextBytes = 16;
  return H5Tis_variable_str(type.id()) > 0 ? kVariableTextBytes : H5Tget_size(type.id());
}

}  // namespace

absl::StatusOr<FilteredChunks> FilteredChunks::Of(const Hdf5Handle& dataset, const Hdf5Handle& creation,
                                                  const std::string& name) {
  FilteredChunks chunks;
  for (int i = 0; i < H5Pget_nfilters(creation.id()); ++i) {
    const H5Z_filter_t filter =
        H5Pget_filter2(creation.id(), i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      return BadInput(
          "{} is compressed by HDF5 filter {}, which is not supported: save it plain or with gzip", name,
          filter);
    }
    chunks.filters_.push_back(filter);
  }
  if (chunks.filters_.empty()) return chunks;
  chunks.name_ = name;
  chunks.rank_ = H5Pget_chunk(creation.id(), chunks.chunk_.size(), chunks.chunk_.data());
  const Hdf5Handle space(H5Dget_space(dataset.id()));
  unsigned options = 0;
  if (chunks.rank_ <= 0 ||
      H5Sget_simple_extent_dims(space.id(), chunks.sides_.data(), nullptr) != chunks.rank_ ||
      H5Pget_chunk_opts(creation.id(), &options) < 0) {
    return Unreadable(name);
  }
  chunks.edges_are_plain_ = (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0;
  const Hdf5Handle type(H5Dget_type(dataset.id()));
  double elements = 1;
  for (int i = 0; i < chunks.rank_; ++i) elements *= chunks.chunk_[i];
  const double bytes = elements * StoredSizeOf(type);
  if (bytes == 0) return Unreadable(name);
  if (bytes > kMaxChunkBytes) return BadInput("{} is compressed in chunks past the limit of 512 MiB", name);
  chunks.stated_ = {.bytes = static_cast<size_t>(bytes),
                    .elements = static_cast<size_t>(elements),
                    .significant_bits = H5Tget_precision(type.id())};
  return chunks;
}

absl::Status FilteredChunks::Check(const Hdf5Handle& dataset, const Place& first, const Place& count) {
  if (filters_.empty()) return absl::OkStatus();
  Place start{};
  for (int i = 0; i < rank_; ++i) start[i] = first[i] - first[i] % chunk_[i];
  for (Place corner = start;;) {
    if (corner != latest_) SG_RETURN_IF_ERROR(CheckOne(dataset, corner));
    latest_ = corner;
    int axis = rank_ - 1;
    for (; axis >= 0 && corner[axis] + chunk_[axis] >= first[axis] + count[axis]; --axis)
      corner[axis] = start[axis];
    if (axis < 0) return absl::OkStatus();
    corner[axis] += chunk_[axis];
  }
}

absl::Status FilteredChunks::CheckOne(const Hdf5Handle& dataset, const Place& corner) const {
  const auto wrong_size = [&] {
    return BadInput("{} is damaged: a chunk does not inflate to its stated size of {} bytes", name_, bytes());
  };
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(dataset.id(), corner.data(), &size) < 0) return Unreadable(name_);
  if (size == 0 || size > 2 * bytes() + kFilterOverhead) return wrong_size();
  const Buffer stored(size);
  // A bit for each filter.
  uint32_t skipped = 0;
  if (H5Dread_chunk(dataset.id(), H5P_DEFAULT, corner.data(), &skipped, stored.data()) < 0)
    return Unreadable(name_);
  Unfiltering chunk(stored.bytes(), stated_);
  for (size_t i = IsLeftPlain(corner) ? 0 : filters_.size(); i-- > 0;) {
    if ((skipped >> i & 1) == 0 && !chunk.Undo(filters_[i])) return wrong_size();
  }
  return chunk.size() == bytes() ? absl::OkStatus() : wrong_size();
}

bool FilteredChunks::IsLeftPlain(const Place& corner) const {
  for (int i = 0; edges_are_plain_ && i < rank_; ++i) {
    if (corner[i] + chunk_[i] > sides_[i]) return true;
  }
  return false;
}

}  // namespace swellgrid
