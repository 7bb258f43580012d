#include "kernels/cuda/device.h"

#include <atomic>

#include "kernels/cuda/faults.h"
#include "kernels/gpu_memory.h"

namespace swellgrid::cuda {
namespace {

std::atomic<int64_t> calls_until_failure = -1;
std::atomic<cudaError_t> planned_failure = cudaErrorUnknown;
std::atomic<int64_t> errors_so_far = 0;

}  // namespace

int64_t ErrorsSoFar() { return errors_so_far; }

int64_t FailCallAfter(int64_t calls, Fault fault) {
  planned_failure = fault == Fault::kOutOfMemory ? cudaErrorMemoryAllocation : cudaErrorUnknown;
  return calls_until_failure.exchange(calls);
}

absl::Status Check(cudaError_t result, const char* call) {
  if (calls_until_failure >= 0 && calls_until_failure.fetch_sub(1) == 0) result = planned_failure;
  if (result == cudaSuccess) return absl::OkStatus();
  ++errors_so_far;
  cudaGetLastError();  // Reported now, so not again by the thread's next job.
  const std::string message = fmt::format("{}: {}", call, cudaGetErrorString(result));
  return result == cudaErrorMemoryAllocation ? GpuOutOfMemory(message) : absl::AbortedError(message);
}

absl::Status DeviceMemory::Reserve(size_t bytes) {
  if (data_ && bytes <= size_) return absl::OkStatus();
  data_.reset();
  void* data = nullptr;
  // Rounded up, for kernels that read whole vectors.
  const cudaError_t result = cudaMalloc(&data, bytes / 16 * 16 + 16);
  data_.reset(data);
  size_ = bytes;
  return Check(result, "cudaMalloc");
}

absl::Status PinnedMemory::Resize(size_t bytes) {
  size_ = bytes;
  if (registration_ && bytes <= buffer_.size()) return absl::OkStatus();
  registration_.reset();
  buffer_ = Buffer(bytes);
  const cudaError_t result = cudaHostRegister(buffer_.data(), bytes, cudaHostRegisterDefault);
  if (result == cudaSuccess) registration_.reset(buffer_.data());
  return Check(result, "cudaHostRegister");
}

Stream::~Stream() {
  Drain();
  if (stream_ != nullptr) cudaStreamDestroy(stream_);
}

void Stream::Drain() {
  if (stream_ == nullptr) return;
  cudaSetDevice(device_);
  cudaStreamSynchronize(stream_);
}

absl::Status Stream::Enter() {
  SG_CUDA(cudaSetDevice, device_);
  if (stream_ == nullptr) SG_CUDA(cudaStreamCreateWithFlags, &stream_, cudaStreamNonBlocking);
  return absl::OkStatus();
}

absl::Status Stream::Copy(void* to, const void* from, size_t bytes) {
  return Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "cudaMemcpyAsync");
}

absl::Status Stream::Fill(DeviceMemory& memory, size_t bytes, uint8_t value) {
  SG_RETURN_IF_ERROR(memory.Reserve(bytes));
  return Check(cudaMemsetAsync(memory.data(), value, bytes, stream_), "cudaMemsetAsync");
}

absl::Status Stream::Wait() {
  SG_RETURN_IF_ERROR(Check(cudaGetLastError(), "starting a kernel"));
  return Check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
}

}  // namespace swellgrid::cuda
