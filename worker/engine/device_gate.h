#ifndef SWELLGRID_WORKER_ENGINE_DEVICE_GATE_H_
#define SWELLGRID_WORKER_ENGINE_DEVICE_GATE_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "kernels/backend.h"
#include "worker/engine/engine.h"

namespace swellgrid {

// Decides where jobs run. A GPU gets work only once it has agreed with the CPU on the self-test. Under
// BackendChoice::kAuto, no GPU, a failed self-test or a device error means the CPU; under kCuda it is an
// error. It may be shared between threads.
class DeviceGate {
 public:
  using OpenGpu = std::function<absl::StatusOr<std::unique_ptr<Backend>>()>;
  using Attempt = std::function<absl::StatusOr<v1::JobResult>(Backend&)>;

  DeviceGate(BackendChoice choice, OpenGpu open) : choice_(choice), open_(std::move(open)) {}

  // Opens and tests the GPU, the first time. An error says why it is not used.
  absl::StatusOr<Backend*> Gpu();
  bool tried() const { return tried_; }
  // Empty until the GPU has passed, and after it has failed.
  std::string device_name() const;

  // Calls `attempt`, and if the GPU fails under it, empties `staging` and calls it again with the CPU.
  // `worth_gpu` counts only under kAuto.
  absl::StatusOr<v1::JobResult> Run(bool worth_gpu, FileSystem& files, const Path& staging,
                                    const Attempt& attempt);

 private:
  void GiveUp(const absl::Status& reason);

  const BackendChoice choice_;
  const OpenGpu open_;
  std::once_flag once_;
  std::atomic<bool> tried_ = false;
  // Kept after it fails, since other jobs may still be on it.
  std::unique_ptr<Backend> gpu_;
  mutable std::mutex mutex_;
  absl::Status failure_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_DEVICE_GATE_H_
