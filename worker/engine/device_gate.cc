#include "worker/engine/device_gate.h"

#include <tbb/task_arena.h>

#include "kernels/cases.h"

namespace swellgrid {
namespace {

absl::Status EmptyFolder(FileSystem& files, const Path& folder) {
  SG_ASSIGN_OR_RETURN(const std::vector<std::string> names, files.List(folder));
  for (const std::string& name : names) SG_RETURN_IF_ERROR(files.RemoveTree(folder / name));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Backend*> DeviceGate::Gpu() {
  if (choice_ == BackendChoice::kCpu) return absl::AbortedError("the CPU was asked for");
  // Isolated, so that the thread does not take up another job while it waits in the self-test, and come back
  // here.
  std::call_once(once_, [&] {
    tbb::this_task_arena::isolate([&] {
      absl::StatusOr<std::unique_ptr<Backend>> opened = open_();
      const absl::Status passed =
          opened.ok() ? Within("the GPU failed its self-test", SelfTest(**opened)) : opened.status();
      const std::lock_guard lock(mutex_);
      failure_ = passed;
      if (passed.ok()) gpu_ = *std::move(opened);
      tried_ = true;
    });
  });
  const std::lock_guard lock(mutex_);
  SG_RETURN_IF_ERROR(failure_);
  return gpu_.get();
}

std::string DeviceGate::device_name() const {
  const std::lock_guard lock(mutex_);
  return gpu_ && failure_.ok() ? gpu_->device_name() : "";
}

void DeviceGate::GiveUp(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  failure_.Update(reason);
}

absl::StatusOr<v1::JobResult> DeviceGate::Run(bool worth_gpu, FileSystem& files, const Path& staging,
                                              const Attempt& attempt) {
  if (choice_ == BackendChoice::kCpu || (choice_ == BackendChoice::kAuto && !worth_gpu))
    return attempt(CpuBackend());
  const absl::StatusOr<Backend*> gpu = Gpu();
  absl::Status reason = gpu.status();
  if (gpu.ok()) {
    absl::StatusOr<v1::JobResult> result = attempt(**gpu);
    if (!absl::IsAborted(result.status())) return result;
    reason = result.status();
  }
  if (choice_ == BackendChoice::kCuda) return reason;
  GiveUp(reason);
  if (gpu.ok()) SG_RETURN_IF_ERROR(EmptyFolder(files, staging));
  SG_ASSIGN_OR_RETURN(v1::JobResult result, attempt(CpuBackend()));
  result.set_fallback_reason(Message(reason));
  return result;
}

}  // namespace swellgrid
