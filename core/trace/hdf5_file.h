// The little of HDF5 that traces need. Nothing in a file can make it open another or load a plug-in.

#ifndef SWELLGRID_CORE_TRACE_HDF5_FILE_H_
#define SWELLGRID_CORE_TRACE_HDF5_FILE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/file_system.h"

namespace swellgrid {

// It may be shared between threads: all calls into the library, which is not thread-safe, take one lock for
// the whole process. Objects are named by their path in the file, and errors name the object but not the
// file.
class Hdf5File {
 public:
  struct Shape {
    std::vector<uint64_t> sides;
    bool is_int16 = false;
  };

  static absl::StatusOr<std::unique_ptr<Hdf5File>> Open(InputFile input);
  ~Hdf5File();

  bool Has(const std::string& name) const;
  absl::StatusOr<std::vector<std::string>> TopNames() const;
  absl::StatusOr<Shape> ShapeOf(const std::string& name) const;

  // All of a small dataset.
  absl::StatusOr<std::vector<double>> Numbers(const std::string& name) const;
  // In UTF-8. None if the dataset is not text, which is how MATLAB stores an empty list.
  absl::StatusOr<std::vector<std::string>> Texts(const std::string& name) const;

  // Part of one row of a two-dimensional dataset. `T` is int16_t or double.
  template <typename T>
  absl::Status ReadRow(const std::string& name, uint64_t row, uint64_t first, std::span<T> into) const;

 private:
  struct State;

  explicit Hdf5File(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_TRACE_HDF5_FILE_H_
