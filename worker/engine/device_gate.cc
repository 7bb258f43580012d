#include "worker/engine/device_gate.h"

#include <tbb/task_arena.h>

#include <algorithm>

#include "kernels/cases.h"

namespace swellgrid {
namespace {

absl::Status EmptyFolder(FileSystem& files, const Path& folder) {
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files.List(folder));
  for (const std::string& name : names) SG_RETURN_IF_ERROR(files.RemoveTree(folder / name));
  return absl::OkStatus();
}

}  // namespace

absl::Status DeviceGate::OpenAndTest() {
  tried_ = true;
  SG_ASSIGN_OR_RETURN(std::unique_ptr<Backend> opened, open_());
  // Isolated, so that the thread does not take up another job while it waits in the self-test, and come back
  // to the lock that it holds.
  SG_RETURN_IF_ERROR(Within("the GPU failed its self-test",
                            tbb::this_task_arena::isolate([&] { return SelfTest(*opened); })));
  const std::lock_guard lock(mutex_);
  gpu_ = std::move(opened);
  return absl::OkStatus();
}

absl::StatusOr<Backend*> DeviceGate::Gpu() {
  if (choice_ == BackendChoice::kCpu) return absl::AbortedError("the CPU was asked for");
  const std::lock_guard opening(opening_);
  {
    const std::lock_guard lock(mutex_);
    SG_RETURN_IF_ERROR(failure_);
    if (gpu_) return gpu_.get();
  }
  const absl::Status opened = OpenAndTest();
  const std::lock_guard lock(mutex_);
  if (!IsGpuOutOfMemory(opened)) failure_ = opened;
  SG_RETURN_IF_ERROR(opened);
  return gpu_.get();
}

std::string DeviceGate::device_name() const {
  const std::lock_guard lock(mutex_);
  return gpu_ && failure_.ok() ? gpu_->device_name() : "";
}

absl::StatusOr<v1::JobResult> DeviceGate::RunOnGpu(FileSystem& files, const Path& staging, JobBudget budget,
                                                   const Attempt& attempt) {
  SG_ASSIGN_OR_RETURN(Backend* const gpu, Gpu());
  // The other half is for the baseline's band, and for another job that starts at this moment.
  const uint64_t lanes_that_fit = memory_().free_bytes / 2 / budget.gpu_lane_bytes;
  budget.width = static_cast<int>(std::clamp<uint64_t>(lanes_that_fit, 1, budget.width));
  for (;; budget.width /= 2) {
    absl::StatusOr<v1::JobResult> result = attempt(*gpu, budget);
    if (!absl::IsAborted(result.status())) return result;
    SG_RETURN_IF_ERROR(EmptyFolder(files, staging));
    if (!IsGpuOutOfMemory(result.status()) || budget.width == 1) return result;
  }
}

absl::StatusOr<v1::JobResult> DeviceGate::Run(bool worth_gpu, FileSystem& files, const Path& staging,
                                              const JobBudget& budget, const Attempt& attempt) {
  if (choice_ == BackendChoice::kCpu || (choice_ == BackendChoice::kAuto && !worth_gpu))
    return attempt(CpuBackend(), budget);
  absl::StatusOr<v1::JobResult> on_gpu = RunOnGpu(files, staging, budget, attempt);
  const absl::Status& reason = on_gpu.status();
  if (!absl::IsAborted(reason) || choice_ == BackendChoice::kCuda) return on_gpu;
  if (!IsGpuOutOfMemory(reason)) {
    const std::lock_guard lock(mutex_);
    failure_.Update(reason);
  }
  SG_ASSIGN_OR_RETURN(v1::JobResult result, attempt(CpuBackend(), budget));
  result.set_fallback_reason(Message(reason));
  return result;
}

}  // namespace swellgrid
