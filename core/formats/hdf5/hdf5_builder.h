// An HDF5 file, put together in memory. The same calls give the same bytes.

#ifndef SWELLGRID_CORE_FORMATS_HDF5_HDF5_BUILDER_H_
#define SWELLGRID_CORE_FORMATS_HDF5_HDF5_BUILDER_H_

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/base/image.h"
#include "core/base/status.h"

namespace swellgrid {

// Text that the format wants marked as ASCII, such as a date.
struct AsciiText {
  std::string text;
};

// One value, or a list. Other text is UTF-8; bytes that are not, and NULs, become U+FFFD.
using Hdf5Value = std::variant<int32_t, double, std::string, AsciiText, std::vector<int64_t>,
                               std::vector<double>, std::vector<std::string>, std::vector<AsciiText>>;

// Objects are named by their path, and a group must be added before what it holds. Finish reports the first
// call that failed.
class Hdf5Builder {
 public:
  Hdf5Builder();
  Hdf5Builder(const Hdf5Builder&) = delete;
  Hdf5Builder& operator=(const Hdf5Builder&) = delete;
  ~Hdf5Builder();

  void AddGroup(const std::string& path);
  // Long lists of numbers are compressed.
  void AddDataset(const std::string& path, const Hdf5Value& value);
  // Rows of 32-bit floats, given as a zlib stream.
  void AddDeflatedFloats(const std::string& path, Size size, Bytes deflated);
  void SetAttribute(const std::string& path, const std::string& name, const Hdf5Value& value);

  absl::StatusOr<std::string> Finish();

 private:
  void Check(int64_t result, const std::string& path);

  // The library's id.
  int64_t file_ = -1;
  absl::Status status_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_HDF5_HDF5_BUILDER_H_
