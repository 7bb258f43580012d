// The CUDA runtime's streams and memory, owned, and with errors as values.

#ifndef SWELLGRID_KERNELS_CUDA_DEVICE_H_
#define SWELLGRID_KERNELS_CUDA_DEVICE_H_

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <span>

#include "core/base/buffer.h"
#include "core/base/status.h"

namespace swellgrid::cuda {

// kAborted, naming `call`, unless it succeeded.
absl::Status Check(cudaError_t result, const char* call);
#define SG_CUDA(function, ...) SG_RETURN_IF_ERROR(::swellgrid::cuda::Check(function(__VA_ARGS__), #function))
// How many checks have failed in this process.
int64_t ErrorsSoFar();

class DeviceMemory {
 public:
  // Makes it at least `bytes`. Growing loses the contents.
  absl::Status Reserve(size_t bytes);

  // Null until it is reserved.
  template <typename T = uint8_t>
  T* data() const {
    return static_cast<T*>(data_.get());
  }

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> data_{nullptr, cudaFree};
  size_t size_ = 0;
};

// Host memory that the GPU copies to and from by itself, while the host goes on.
class PinnedMemory {
 public:
  // Makes it `bytes` long. Growing loses the contents, so no copy may be under way.
  absl::Status Resize(size_t bytes);
  MutableBytes bytes() const { return buffer_.bytes().first(size_); }

 private:
  Buffer buffer_;
  size_t size_ = 0;
  std::unique_ptr<void, cudaError_t (*)(void*)> registration_{nullptr, cudaHostUnregister};
};

// A queue of copies and kernels. Destroying it waits for them, so it is declared after the memory that they
// use.
class Stream {
 public:
  explicit Stream(int device) : device_(device) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  // Comes first in each operation, since any thread may be the one that does it.
  absl::Status Enter();
  cudaStream_t get() const { return stream_; }

  // `from` may change on return, unless it is pinned.
  template <typename T>
  absl::Status Upload(std::span<T> from, DeviceMemory& to) {
    SG_RETURN_IF_ERROR(to.Reserve(from.size_bytes()));
    return Copy(to.data(), from.data(), from.size_bytes());
  }
  // Waits for all that was queued.
  template <typename T>
  absl::Status Download(const void* from, std::span<T> to) {
    SG_RETURN_IF_ERROR(Copy(to.data(), from, to.size_bytes()));
    return Wait();
  }
  absl::Status Copy(void* to, const void* from, size_t bytes);
  // Reserves `bytes` and sets each to `value`.
  absl::Status Fill(DeviceMemory& memory, size_t bytes, uint8_t value);
  // It reports a kernel that could not start, too.
  absl::Status Wait();
  // Waits, for a caller that has no use for an error.
  void Drain();

 private:
  const int device_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace swellgrid::cuda

#endif  // SWELLGRID_KERNELS_CUDA_DEVICE_H_
