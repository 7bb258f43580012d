// The HDF5 library's objects and errors.

#ifndef SWELLGRID_CORE_FORMATS_HDF5_HDF5_HANDLE_H_
#define SWELLGRID_CORE_FORMATS_HDF5_HDF5_HANDLE_H_

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>

#include "core/base/status.h"

namespace swellgrid {

// To be held during every call into the library, as only some builds of it are thread-safe.
std::unique_lock<std::mutex> LockHdf5();

// An open object of any kind.
class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Hdf5Handle& operator=(Hdf5Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Handle() {
    if (valid()) H5Idec_ref(id_);
  }

  bool valid() const { return id_ >= 0; }
  hid_t id() const { return id_; }

 private:
  hid_t id_;
};

// For the call that has just failed: the system's error if one caused it, as then another try may succeed,
// and else `otherwise`. Any call in between clears the library's errors, even one that closes an object.
absl::Status SystemErrorOr(absl::Status otherwise);

// The same, with damage to the named object as the other cause.
absl::Status Unreadable(const std::string& name);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_HDF5_HDF5_HANDLE_H_
