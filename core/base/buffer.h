#ifndef SWELLGRID_CORE_BASE_BUFFER_H_
#define SWELLGRID_CORE_BASE_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

namespace swellgrid {

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Uninitialised memory for pixels. It is aligned for vectors, may be read and written up to kSlack bytes past
// its end, and lies on huge pages when large, since first touching small ones costs more than filling them.
class Buffer {
 public:
  static constexpr size_t kSlack = 256;

  Buffer() = default;
  explicit Buffer(size_t size);

  size_t size() const { return size_; }
  MutableBytes bytes() const { return {data_.get(), size_}; }
  template <typename T = uint8_t>
  T* data() const {
    return reinterpret_cast<T*>(data_.get());
  }

  // Makes it at least `size` bytes. Growing loses the contents.
  void Reserve(size_t size) {
    if (size > size_ || !data_) *this = Buffer(size);
  }

 private:
  struct Free {
    void operator()(uint8_t* data) const { std::free(data); }
  };

  std::unique_ptr<uint8_t, Free> data_;
  size_t size_ = 0;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_BASE_BUFFER_H_
