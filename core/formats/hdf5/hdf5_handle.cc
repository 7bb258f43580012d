#include "core/formats/hdf5/hdf5_handle.h"

#include <charconv>
#include <string_view>

namespace swellgrid {

std::unique_lock<std::mutex> LockHdf5() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // It must be the first call. The library's handler at exit would close files that other threads still use.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  // Errors are reported by status, and a thread-safe build keeps this setting for each thread.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

absl::Status SystemErrorOr(absl::Status otherwise) {
  // The library keeps the number only in its text.
  const H5E_walk2_t find = [](unsigned depth, const H5E_error2_t* error, void* found) {
    constexpr std::string_view kLead = ", errno = ";
    const std::string_view text = error->desc != nullptr ? error->desc : "";
    if (const size_t at = text.find(kLead); depth == 0 && at != std::string_view::npos)
      std::from_chars(text.data() + at + kLead.size(), text.data() + text.size(), *static_cast<int*>(found));
    return 0;
  };
  int number = 0;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, find, &number);
  return number != 0 ? absl::ErrnoToStatus(number, "cannot read it") : std::move(otherwise);
}

absl::Status Unreadable(const std::string& name) {
  return SystemErrorOr(BadInput("{} cannot be read: the file is damaged", name));
}

}  // namespace swellgrid
