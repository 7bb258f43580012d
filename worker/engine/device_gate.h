#ifndef SWELLGRID_WORKER_ENGINE_DEVICE_GATE_H_
#define SWELLGRID_WORKER_ENGINE_DEVICE_GATE_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "kernels/backend.h"
#include "worker/engine/engine.h"
#include "worker/engine/job_budget.h"

namespace swellgrid {

// Decides where jobs run. A GPU gets work only once it has agreed with the CPU on the self-test. Under
// BackendChoice::kAuto, no GPU, a failed self-test or a device error means the CPU from then on, while a card
// that is short of memory means the CPU for that job alone. Under kCuda each is an error. It may be shared
// between threads.
class DeviceGate {
 public:
  using OpenGpu = std::function<absl::StatusOr<std::unique_ptr<Backend>>()>;
  using ReadGpuMemory = std::function<GpuMemory()>;
  using Attempt = std::function<absl::StatusOr<v1::JobResult>(Backend&, const JobBudget&)>;

  DeviceGate(BackendChoice choice, OpenGpu open, ReadGpuMemory memory)
      : choice_(choice), open_(std::move(open)), memory_(std::move(memory)) {}

  // Opens and tests the GPU: the first time, and again if it was too full then. An error says why it is not
  // used.
  absl::StatusOr<Backend*> Gpu();
  bool tried() const { return tried_; }
  // Empty until the GPU has passed, and after it has failed.
  std::string device_name() const;

  // Calls `attempt`. On the GPU it gets no more threads than the card has memory for, and half as many each
  // time that runs out all the same. If the GPU still fails, it is called with the CPU. `staging` is emptied
  // between calls. `worth_gpu` counts only under kAuto.
  absl::StatusOr<v1::JobResult> Run(bool worth_gpu, FileSystem& files, const Path& staging,
                                    const JobBudget& budget, const Attempt& attempt);

 private:
  absl::Status OpenAndTest();
  absl::StatusOr<v1::JobResult> RunOnGpu(FileSystem& files, const Path& staging, JobBudget budget,
                                         const Attempt& attempt);

  const BackendChoice choice_;
  const OpenGpu open_;
  const ReadGpuMemory memory_;
  // Held while the GPU is opened and tested.
  std::mutex opening_;
  std::atomic<bool> tried_ = false;

  mutable std::mutex mutex_;
  // Kept after it fails, since other jobs may still be on it.
  std::unique_ptr<Backend> gpu_;
  // Why the GPU has been given up.
  absl::Status failure_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_DEVICE_GATE_H_
