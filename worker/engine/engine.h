// Runs jobs on this machine's cores and GPU. It knows nothing of the coordinator.

#ifndef SWELLGRID_WORKER_ENGINE_ENGINE_H_
#define SWELLGRID_WORKER_ENGINE_ENGINE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/base/file_system.h"
#include "kernels/gpu_memory.h"
#include "swellgrid/v1/job.pb.h"

namespace swellgrid {

enum class BackendChoice { kAuto, kCpu, kCuda };

struct EngineOptions {
  BackendChoice backend = BackendChoice::kAuto;
  int device = 0;
  // Zero takes what the CPU affinity and the cgroup allow.
  int threads = 0;
  uint64_t memory_bytes = 0;
  // A daemon tests its GPU before it takes a job. `run` waits for a job that is worth the time.
  bool test_device_at_start = false;
};

// Shared between a running job and whoever watches it.
struct JobControl {
  std::atomic<bool> cancelled = false;
  // Of the frames in the job's table.
  std::atomic<int> frames_done = 0;
  // Grows whenever the job gets anywhere, also in the passes before the first frame is done.
  std::atomic<int64_t> steps = 0;

  // Counts a step, and fails if the job was cancelled.
  absl::Status Step() {
    ++steps;
    return cancelled ? absl::CancelledError("cancelled") : absl::OkStatus();
  }
};

// It may be shared between threads. Its thread count holds for all of the process's parallel work.
class Engine {
 public:
  using Done = std::function<void(absl::StatusOr<v1::JobResult>)>;

  // Under BackendChoice::kCuda, a missing GPU or a failed self-test is an error.
  static absl::StatusOr<std::unique_ptr<Engine>> Make(EngineOptions options);
  // Waits for the jobs that were started.
  virtual ~Engine() = default;

  virtual int threads() const = 0;
  virtual uint64_t memory_bytes() const = 0;
  // The GPU's name once it has passed the self-test, else empty.
  virtual std::string device_name() const = 0;
  // Zeros while there is no such name.
  virtual GpuMemory gpu_memory() const = 0;

  // Queues the job and returns. Jobs start in order, as many at once as keep the threads busy and fit in
  // memory. `done` is called once, on one of the engine's threads; `files` and `control` are in use until
  // then.
  virtual void Start(v1::Job job, FileSystem& files, JobControl& control, Done done) = 0;
};

// For `--version`: `cpu (AVX2), cuda (sm_75 sm_80 sm_90)`.
std::string BuiltBackends();

}  // namespace swellgrid

#endif  // SWELLGRID_WORKER_ENGINE_ENGINE_H_
