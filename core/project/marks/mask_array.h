// A .npz entry of a project with one array, `masks`, in which all but zero is inside. Errors name the entry.

#ifndef SWELLGRID_CORE_PROJECT_MARKS_MASK_ARRAY_H_
#define SWELLGRID_CORE_PROJECT_MARKS_MASK_ARRAY_H_

#include <memory>
#include <string>
#include <vector>

#include "core/base/bit_mask.h"
#include "core/formats/npy/npy_header.h"
#include "core/formats/zip/archive.h"

namespace swellgrid {

// Consecutive masks of an array. For one thread at a time.
class MaskReader {
 public:
  virtual ~MaskReader() = default;

  // `mask` has the array's size. All of it is overwritten.
  virtual absl::Status Next(BitMask& mask) = 0;
  // Checks that the array is whole. No mask can be trusted before this has succeeded.
  virtual absl::Status Finish() = 0;
};

class MaskArray {
 public:
  // In Fortran order every mask is spread over the whole array, which is read once for as many as fit in
  // this.
  static constexpr size_t kFortranBytes = size_t{64} << 20;

  // Reads only the header. `dimensions` is 3, or 2 for a single mask. The archive must outlive the array.
  static absl::StatusOr<std::unique_ptr<MaskArray>> Open(const Archive& archive, std::string entry,
                                                         int dimensions);

  int count() const { return count_; }
  Size size() const { return size_; }

  // Of the array's compressed bytes.
  absl::StatusOr<std::string> Digest() const;
  // `count` masks from the one at `first`. The array must outlive the reader.
  std::unique_ptr<MaskReader> Read(int first, int count, size_t fortran_bytes = kFortranBytes) const;

 private:
  class Elements;
  class RowReader;
  class FortranReader;

  absl::Status Load(const Archive& archive, int dimensions);

  std::string entry_;
  std::unique_ptr<ZipFile> zip_;
  const ZipFile::Member* member_ = nullptr;
  NpyHeader header_;
  int count_ = 0;
  Size size_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_PROJECT_MARKS_MASK_ARRAY_H_
