#include "worker/engine/engine.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/base/process/heap.h"
#include "core/stack/source_file.h"
#include "worker/engine/device_gate.h"
#include "worker/engine/job_budget.h"
#include "worker/engine/job_runners.h"
#include "worker/engine/machine.h"
#include "worker/engine/open_projects.h"

namespace swellgrid {
namespace {

// Opening a GPU and testing it takes up to about this long.
constexpr double kGpuStartSeconds = 0.55;
// One job keeps all threads busy but for its ends, which a second fills. More only pay while they are small.
constexpr int kJobsAlways = 2;
constexpr uint64_t kBytesPerThreadForMoreJobs = uint64_t{128} << 20;

class ThreadedEngine : public Engine {
 public:
  explicit ThreadedEngine(const EngineOptions& options)
      : threads_(options.threads > 0 ? options.threads : AllowedThreads()),
        // The rest is for the page cache and the program itself.
        memory_bytes_(options.memory_bytes > 0 ? options.memory_bytes : AllowedMemoryBytes() / 4 * 3),
        device_(options.device),
        gate_(
            options.backend, [device = options.device] { return OpenCudaBackend(device); },
            [device = options.device] { return MemoryOfGpu(device); }),
        // TBB counts the thread that starts the work, which here only waits.
        thread_limit_(tbb::global_control::max_allowed_parallelism, threads_ + 1),
        arena_(threads_, 0) {}

  ~ThreadedEngine() override {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [&] { return running_ == 0; });
  }

  int threads() const override { return threads_; }
  uint64_t memory_bytes() const override { return memory_bytes_; }
  std::string device_name() const override { return gate_.device_name(); }
  GpuMemory gpu_memory() const override { return device_name().empty() ? GpuMemory() : MemoryOfGpu(device_); }
  DeviceGate& gate() { return gate_; }

  void Start(v1::Job job, FileSystem& files, JobControl& control, Done done) override {
    const JobBudget budget = BudgetOf(job, threads_, memory_bytes_);
    const double gpu_saves = CoreSecondsSavedByGpu(job) / threads_;
    const std::lock_guard lock(mutex_);
    queue_.push_back(
        std::make_shared<Task>(Task{std::move(job), files, control, std::move(done), budget, gpu_saves}));
    gpu_would_save_seconds_ += std::max(gpu_saves, 0.0);
    StartWhatFits();
  }

 private:
  struct Task {
    v1::Job job;
    FileSystem& files;
    JobControl& control;
    Done done;
    JobBudget budget;
    double gpu_saves_seconds;
  };

  bool Fits(const Task& task) const {
    const uint64_t bytes = running_bytes_ + task.budget.total_bytes;
    return running_ == 0 || (running_ < threads_ && bytes <= memory_bytes_ &&
                             (running_ < kJobsAlways || bytes <= threads_ * kBytesPerThreadForMoreJobs));
  }

  void StartWhatFits() {
    while (!queue_.empty() && Fits(*queue_.front())) {
      std::shared_ptr<Task> task = std::move(queue_.front());
      queue_.pop_front();
      ++running_;
      running_bytes_ += task->budget.total_bytes;
      const bool worth_gpu =
          task->gpu_saves_seconds > 0 && (gate_.tried() || gpu_would_save_seconds_ > kGpuStartSeconds);
      arena_.enqueue([this, task, worth_gpu] {
        absl::StatusOr<v1::JobResult> result = Run(*task, worth_gpu);
        ReturnFreedMemory(task->job.frames().frames_size());
        std::exchange(task->done, nullptr)(std::move(result));
        const std::lock_guard lock(mutex_);
        --running_;
        running_bytes_ -= task->budget.total_bytes;
        gpu_would_save_seconds_ -= std::max(task->gpu_saves_seconds, 0.0);
        StartWhatFits();
        idle_.notify_all();
      });
    }
  }

  absl::StatusOr<v1::JobResult> Run(const Task& task, bool worth_gpu) try {
    if (task.control.cancelled) return absl::CancelledError("cancelled");
    return RunJobOfAnyKind({task.job, task.files, task.control, task.budget, projects_, gate_, worth_gpu});
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory; try fewer --threads, or a lower --memory");
  } catch (const std::exception& error) {  // OpenCV reports by throwing.
    return absl::InternalError(error.what());
  }

  const int threads_;
  const uint64_t memory_bytes_;
  const int device_;
  DeviceGate gate_;
  OpenProjects projects_;
  tbb::global_control thread_limit_;
  tbb::task_arena arena_;

  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::shared_ptr<Task>> queue_;
  int running_ = 0;
  uint64_t running_bytes_ = 0;
  // Over the jobs that are queued or running.
  double gpu_would_save_seconds_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Make(EngineOptions options) {
  if (SlurmGaveNoGpu()) {
    if (options.backend == BackendChoice::kCuda)
      return BadInput("--backend cuda: Slurm gave this job no GPU; ask for one, as with --gres gpu:1");
    options.backend = BackendChoice::kCpu;
  }
  KeepInflatedFrames();
  auto engine = std::make_unique<ThreadedEngine>(options);
  if (options.backend == BackendChoice::kCuda)
    SG_RETURN_IF_ERROR(Within("--backend cuda", engine->gate().Gpu().status()));
  if (options.test_device_at_start) engine->gate().Gpu().IgnoreError();
  return engine;
}

std::string BuiltBackends() {
  const std::string architectures = CudaArchitectures();
  return fmt::format("cpu ({})", CpuBackend().device_name()) +
         (architectures.empty() ? "" : fmt::format(", cuda ({})", architectures));
}

}  // namespace swellgrid
