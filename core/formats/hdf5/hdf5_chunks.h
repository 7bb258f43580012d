// The library inflates a chunk to whatever size its stream has, and then copies the stated size out of that.
// A long stream would take all memory, and a short one would give numbers that the file never held. So each
// filtered chunk is measured here before the library reads it.

#ifndef SWELLGRID_CORE_FORMATS_HDF5_HDF5_CHUNKS_H_
#define SWELLGRID_CORE_FORMATS_HDF5_HDF5_CHUNKS_H_

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/hdf5/hdf5_handle.h"

namespace swellgrid {

// What a dataset states of each chunk.
struct ChunkContents {
  size_t bytes = 0;
  size_t elements = 0;
  // Of one element.
  size_t significant_bits = 0;
};

// A dataset's filtered chunks. One without filters has none.
class FilteredChunks {
 public:
  // An element's place, or the sides of a block. Those past the rank are zero.
  using Place = std::array<hsize_t, H5S_MAX_RANK>;

  // Refuses a filter that we lack, and chunks past the limit.
  static absl::StatusOr<FilteredChunks> Of(const Hdf5Handle& dataset, const Hdf5Handle& creation,
                                           const std::string& name);

  // Of one chunk, unfiltered. Zero if there are none.
  size_t bytes() const { return stated_.bytes; }

  // Refuses a block that touches a chunk of another size than the stated one. The block must not be empty.
  absl::Status Check(const Hdf5Handle& dataset, const Place& first, const Place& count);
  absl::Status CheckAll(const Hdf5Handle& dataset) { return Check(dataset, {}, sides_); }

 private:
  absl::Status CheckOne(const Hdf5Handle& dataset, const Place& corner) const;
  bool IsLeftPlain(const Place& corner) const;

  std::string name_;
  // In the order in which they were applied.
  std::vector<H5Z_filter_t> filters_;
  int rank_ = 0;
  Place sides_{};
  Place chunk_{};
  ChunkContents stated_;
  bool edges_are_plain_ = false;
  // A large chunk is read in many pieces, and measured once.
  std::optional<Place> latest_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_HDF5_HDF5_CHUNKS_H_
