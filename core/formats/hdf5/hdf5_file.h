// The little of HDF5 that traces need. Nothing in a file can make it open another or load a plug-in.

#ifndef SWELLGRID_CORE_FORMATS_HDF5_HDF5_FILE_H_
#define SWELLGRID_CORE_FORMATS_HDF5_HDF5_FILE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

// It may be shared between threads: all calls into the library take one lock for the whole process, as only
// some builds of it, such as Debian's, are thread-safe. Objects are named by their path in the file, and
// errors name the object but not the file.
class Hdf5File {
 public:
  struct Shape {
    std::vector<uint64_t> sides;
    bool is_int16 = false;
    // It was made, but nothing was ever written to it. The library would read it as zeros.
    bool is_unwritten = false;
    // It was made as one chunk that cannot grow, so whatever was not written at its end is stored as zeros.
    bool is_one_fixed_chunk = false;
  };

  static absl::StatusOr<std::unique_ptr<Hdf5File>> Open(InputFile input);
  ~Hdf5File();

  // What lies behind an external link or a damaged group counts as there, so that reading it gives the
  // reason.
  bool Has(const std::string& name) const;
  bool IsDataset(const std::string& name) const;
  absl::StatusOr<std::vector<std::string>> TopNames() const;
  // Refuses a dataset that was written only in part.
  absl::StatusOr<Shape> ShapeOf(const std::string& name) const;

  // All of a small dataset. None if it was never written.
  absl::StatusOr<std::vector<double>> Numbers(const std::string& name) const;
  // One of a list, in UTF-8. Empty past its end, and if the dataset is not text, which is how MATLAB stores
  // an empty list.
  absl::StatusOr<std::string> Text(const std::string& name, size_t index) const;

  // Part of one row of a two-dimensional dataset. `T` is int16_t or double.
  template <typename T>
  absl::Status ReadRow(const std::string& name, uint64_t row, uint64_t first, std::span<T> into) const;

 private:
  struct State;

  explicit Hdf5File(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_HDF5_HDF5_FILE_H_
