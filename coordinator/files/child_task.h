// Admission and assembly open files that anyone may have made. The daemon leaves them to a child process with
// limits on its time and memory, so a file that crashes a decoder fails one submission.

#ifndef SWELLGRID_COORDINATOR_FILES_CHILD_TASK_H_
#define SWELLGRID_COORDINATOR_FILES_CHILD_TASK_H_

#include <chrono>
#include <stop_token>

#include "core/base/status.h"
#include "swellgrid/v1/service.pb.h"

namespace swellgrid {

// The hidden subcommand that calls ServeChildTask.
inline constexpr const char* kChildTaskCommand = "coordinator-task";

// Starts this program again, and waits. A child that crashes, runs out of time or is stopped gives an error.
absl::StatusOr<v1::ChildAnswer> RunChildTask(v1::ChildTask task, std::chrono::seconds limit,
                                             const std::stop_token& stop);

// The child's side.
absl::Status ServeChildTask();

}  // namespace swellgrid

#endif  // SWELLGRID_COORDINATOR_FILES_CHILD_TASK_H_
